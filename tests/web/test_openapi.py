"""The server does what openapi.json says."""

import schemathesis
from hypothesis import settings
from schemathesis.specs.openapi.checks import negative_data_rejection, positive_data_acceptance

from nn.pictures.formats import FORMATS
from nn.web import create_app

REFUSALS = {"expected-statuses": [400, 404, 405, 413, 415]}
config = schemathesis.Config.from_dict({"checks": {"negative_data_rejection": REFUSALS}})
schema = schemathesis.openapi.from_wsgi("/openapi.json", create_app(), config=config)
schemathesis.serializer.alias(
    ["application/pdf", *(f"image/{kind.lower()}" for kind in FORMATS)], "application/octet-stream"
)


def test_the_document_is_valid_openapi():
    schema.validate()
    assert schema.raw_schema["openapi"] == "3.1.0"


@schema.parametrize()
@settings(max_examples=20)
def test_the_server_keeps_to_the_document(case):
    # No schema can say that a string must be a real image, so valid data may still be refused.
    excluded = [positive_data_acceptance]
    if (case.path, case.media_type) == ("/predict/batch", "multipart/form-data"):
        excluded.append(negative_data_rejection)  # Any part is an entry, and a bad one fails alone.
    case.call_and_validate(excluded_checks=excluded)
