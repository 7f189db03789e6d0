import pytest

from nn.exercises.checker import Checker, load_solution
from nn.exercises.program import EXERCISES, MAX_OUTPUT, TOO_SLOW, Program
from nn.exercises.texts import SOLUTION, load_exercises, stub_file
from nn.languages import CODES
from tests.exercises.files import file_with, function_with
from tests.exercises.right_answers import RIGHT
from tests.exercises.wrong_answers import WRONG

SOLUTION_TEXT = SOLUTION.read_text(encoding="utf-8")
RIGHT_FUNCTIONS = load_solution(SOLUTION_TEXT)


def check(source, name, **options):
    return Checker(Program(source, **options), RIGHT_FUNCTIONS).check(name)


def check_body(name, body):
    return check(f"import numpy as np\n{function_with(name, body)}", name)


def failures(source, **options):
    checker = Checker(Program(source, **options), RIGHT_FUNCTIONS)
    return {name: checker.check(name) for name in EXERCISES if not checker.check(name).passed}


def line_of(source, text):
    return source[: source.index(text)].count("\n") + 1


def test_the_solution_passes_without_a_remark():
    checker = Checker(Program(SOLUTION_TEXT), RIGHT_FUNCTIONS)
    assert {checker.check(name).message for name in EXERCISES} == {"That is right."}


@pytest.mark.parametrize("name", EXERCISES)
def test_every_right_style_passes(name):
    results = {body: check(file_with(**{name: body}), name) for body in RIGHT[name]}
    assert {body: result for body, result in results.items() if not result.passed} == {}


@pytest.mark.parametrize("name", EXERCISES)
def test_every_slip_fails_and_is_named(name):
    right, *slips = WRONG[name]
    assert check_body(name, right).passed
    unnamed = []
    for old, new, words in slips:
        assert old in right
        result = check_body(name, right.replace(old, new))
        if result.passed or words not in result.message:
            unnamed.append((new, result.message))
    assert unnamed == []


def test_a_mistake_fails_only_its_own_exercise():
    wrong = {"sigmoid": "return z", "layer": "return X @ W", "mini_batches": "return 1 / 0"}
    assert failures(file_with(**wrong)).keys() == wrong.keys()


def test_two_functions_cannot_pass_by_calling_each_other():
    source = file_with(
        gradients_of_one="return gradients_of_batch(parameters, x[None], [label])",
        gradients_of_batch=RIGHT["gradients_of_batch"][0],
    )
    (result,) = failures(source).values()
    assert "RecursionError" in result.message
    assert len(result.details) < 6


def test_a_file_may_have_helpers_imports_and_a_main_block():
    source = (
        "from __future__ import annotations\nfrom dataclasses import dataclass\n"
        "@dataclass\nclass Settings:\n    rate: Unknown = 0.1\n"
        "def squash(z: Unknown):\n    return sigmoid(z)\n"
        + file_with(neuron="return squash(x @ w + b)")
        + "np.seterr(all='raise')\nif __name__ == '__main__':\n    raise SystemExit\n"
    )
    assert failures(source) == {}


def test_an_answer_may_use_extras_of_the_students_own_earlier_functions():
    body = WRONG["gradients_of_one"][0].replace("h * (1 - h)", "sigmoid(h, slope=True)")
    source = file_with(gradients_of_one=body)
    source += (
        "def sigmoid(z, slope=False):\n    return z * (1 - z) if slope else 1 / (1 + np.exp(-z))"
    )
    assert failures(source) == {}


def test_right_answers_that_could_be_better_get_a_remark():
    unseeded = check(file_with(mini_batches=RIGHT["mini_batches"][-1]), "mini_batches")
    only_batches = check(file_with(layer=RIGHT["layer"][1]), "layer")
    assert "`rng`" in unseeded.message
    assert "one image" in only_batches.message


def test_an_unknown_mistake_shows_a_tiny_example():
    result = check(file_with(sigmoid="return z**2"), "sigmoid")
    assert dict(result.details) == {
        "Input": "z = [-2.  0.  1.]",
        "Expected": "[0.1192 0.5    0.7311]",
        "Yours": "[4. 0. 1.]",
    }


def test_an_error_shows_the_students_lines_and_no_others():
    source = (
        file_with(forward="return helper(X)") + "def helper(X):\n    return layer(X, X[0], q)\n"
    )
    result = check(source.replace(", q)", ", X.T[:, :, 0])"), "forward")
    assert "IndexError" in result.message
    assert result.line == line_of(source, "return layer(X, X[0]")
    assert [text for _, text in result.details[:-1]] == [
        "return helper(X)",
        "return layer(X, X[0], X.T[:, :, 0])",
    ]


@pytest.mark.parametrize(
    ("broken", "words"),
    [
        ("    return np.exp(Z", "never closed"),
        ("    E = Z\n      return E", "unexpected indent"),
        ("    E = Z\nreturn E", "'return' outside function"),
        ("    return Z\nprint(softmax(1).shape)", "AttributeError"),
        ("    import sys; sys.exit(0)", "SystemExit"),
    ],
)
def test_broken_code_fails_one_exercise_at_its_line(broken, words):
    source = file_with(softmax="BODY").replace("    BODY", broken)
    ((name, result),) = failures(source).items()
    assert (name, result.line) == ("softmax", line_of(source, broken.split("\n")[-1]))
    assert words in result.message


def test_an_error_above_every_function_fails_them_all():
    results = failures("import nothing_of_this_name\n" + file_with())
    assert [result.line for result in results.values()] == [1] * len(EXERCISES)


def test_a_stub_that_hides_an_answer_is_pointed_out():
    stub = "def sigmoid(z):\n    pass\n"
    assert "defined twice" in check(file_with() + stub, "sigmoid").message
    assert check(stub + "from scipy.special import expit as sigmoid", "sigmoid").passed


@pytest.mark.parametrize("name", EXERCISES)
def test_no_odd_result_passes_or_breaks_the_checker(name):
    odd = "0; 'text'; []; {}; len; np.nan; 1j; [None] * 4; [[], []]; [(1, 2)]; np.zeros((2, 0))"
    for result in odd.split("; "):
        assert check_body(name, f"return {result}").status == "failed"


def test_wrong_arguments_are_named():
    result = check(file_with() + "def layer(X, W):\n    return X", "layer")
    assert "def layer(X, W, b):" in result.message


@pytest.mark.parametrize(
    "loop",
    [
        "while True:\n    print('again')",
        "while True:\n    try:\n        1 / 0\n    except:\n        pass",
        "return max(1 for _ in iter(int, 1))",
    ],
)
def test_an_endless_loop_is_stopped(loop):
    result = check(file_with(sigmoid=loop), "sigmoid", seconds=0.05)
    assert result.message == TOO_SLOW
    assert result.line
    assert len(result.output) < MAX_OUTPUT + 10


def test_prints_are_those_of_the_example_that_is_reported(capsys):
    source = file_with(as_rows="print(len(images)); return images.reshape(2, -1) / 255")
    program = Program("print('loading')\n" + source)
    assert Checker(program, RIGHT_FUNCTIONS).check("as_rows").output == "1\n"
    assert program.output_of_loading == "loading\n"
    assert capsys.readouterr().out == ""


@pytest.mark.parametrize("code", CODES)
def test_each_language_has_every_exercise_and_unwritten_stubs(code):
    exercises, english = load_exercises(code), load_exercises("en")
    assert [exercise.name for exercise in exercises] == list(EXERCISES)
    for exercise, original in zip(exercises, english, strict=True):
        assert len(exercise.hints) == 2
        assert exercise.chapter == original.chapter
        assert len(exercise.paragraphs) == len(original.paragraphs)
    statuses = [result.status for result in failures(stub_file(code)).values()]
    assert statuses == ["unwritten"] * len(EXERCISES)
