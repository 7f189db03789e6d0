"""The largest recipe that the lab trains. Everyone waits for one update, so it must be short."""

from nn.engine.layers import Dense
from nn.engine.shapes import count_activations, count_multiplications, count_parameters
from nn.model.digits import CLASS_NAMES, DIGITS
from nn.model.recipes import Recipe
from nn.store.modelfile import check_size
from nn.text.errors import DigitlabError, TooLarge
from nn.text.messages import say

MAX_PARAMETERS = 2_000_000
MAX_LAYERS = 32
MAX_EPOCHS = 100
MAX_BATCH_SIZE = 1024
MAX_ACTIVATIONS, MAX_BATCH_ACTIVATIONS = 250_000, 80_000_000
MAX_MULTIPLICATIONS, MAX_BATCH_MULTIPLICATIONS = 30_000_000, 8_000_000_000


def check_limits(recipe: Recipe) -> None:
    layers, batch = recipe.layers, recipe.batch_size
    if not (isinstance(layers[-1], Dense) and DIGITS <= layers[-1].neurons <= len(CLASS_NAMES)):
        raise DigitlabError(
            say("A network for digits must end in a dense layer of 10 to 12 outputs.")
        )
    activations, multiplications = count_activations(layers), count_multiplications(layers)
    for what, count, most in (
        (say("layers"), len(layers), MAX_LAYERS),
        (say("parameters"), count_parameters(layers), MAX_PARAMETERS),
        (say("epochs"), recipe.epochs, MAX_EPOCHS),
        (say("images a batch"), batch, MAX_BATCH_SIZE),
        (say("activations an image"), activations, MAX_ACTIVATIONS),
        (say("activations a batch"), activations * batch, MAX_BATCH_ACTIVATIONS),
        (say("multiplications an image"), multiplications, MAX_MULTIPLICATIONS),
        (say("multiplications a batch"), multiplications * batch, MAX_BATCH_MULTIPLICATIONS),
    ):
        if count > most:
            raise TooLarge(
                say(
                    "The lab trains with at most {most:,} {what}, and this has {count:,}. Make it "
                    "smaller, or train it with `digitlab train`.",
                    most=most,
                    what=what,
                    count=count,
                )
            )
    check_size(layers)
