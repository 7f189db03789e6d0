"""The largest recipe that the lab trains. Everyone waits for one update, so it must be short."""

from nn.digits import CLASS_NAMES, DIGITS
from nn.engine.layers import Dense
from nn.engine.recipes import Recipe
from nn.engine.shapes import count_activations, count_multiplications, count_parameters
from nn.errors import DigitlabError, TooLarge
from nn.messages import say
from nn.store.modelfile import check_size

MOST_PARAMETERS = 2_000_000
MOST_LAYERS = 32
MOST_EPOCHS = 100
MOST_BATCH_SIZE = 1024
MOST_ACTIVATIONS, MOST_BATCH_ACTIVATIONS = 250_000, 80_000_000
MOST_MULTIPLICATIONS, MOST_BATCH_MULTIPLICATIONS = 30_000_000, 8_000_000_000


def check_limits(recipe: Recipe) -> None:
    layers, batch = recipe.layers, recipe.batch_size
    if not (isinstance(layers[-1], Dense) and DIGITS <= layers[-1].neurons <= len(CLASS_NAMES)):
        raise DigitlabError(
            say("A network for digits must end in a dense layer of 10 to 12 outputs.")
        )
    activations, multiplications = count_activations(layers), count_multiplications(layers)
    for what, count, most in (
        (say("layers"), len(layers), MOST_LAYERS),
        (say("parameters"), count_parameters(layers), MOST_PARAMETERS),
        (say("epochs"), recipe.epochs, MOST_EPOCHS),
        (say("images a batch"), batch, MOST_BATCH_SIZE),
        (say("activations an image"), activations, MOST_ACTIVATIONS),
        (say("activations a batch"), activations * batch, MOST_BATCH_ACTIVATIONS),
        (say("multiplications an image"), multiplications, MOST_MULTIPLICATIONS),
        (say("multiplications a batch"), multiplications * batch, MOST_BATCH_MULTIPLICATIONS),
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
