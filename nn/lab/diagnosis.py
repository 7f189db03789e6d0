"""Why a run that reached its end has learned next to nothing."""

from collections.abc import Sequence

from nn.engine.layers import Dense, Dropout, Sigmoid
from nn.model.digits import DIGITS
from nn.model.recipes import Recipe
from nn.text.messages import say

GUESSING = 1 / DIGITS
LEARNED = 3 * GUESSING
OVERSHOOT = 1.5  # times the untrained network's loss. Noise between batches stays under that.
FEW_UPDATES = 30


def diagnosis(recipe: Recipe, accuracy: float, losses: Sequence[float]) -> str | None:
    """None if it learned. `losses` are smoothed, from the first update to the last."""
    if accuracy >= LEARNED:
        return None
    return say(
        "It did not learn: it gets {accuracy:.1%} right, and guessing gets {guessing:.0%}. {cause}",
        accuracy=accuracy,
        guessing=GUESSING,
        cause=likely_cause(recipe, losses),
    )


def likely_cause(recipe: Recipe, losses: Sequence[float]) -> str:
    rate, hidden = recipe.learning_rate, recipe.layers[:-1]
    if max(losses) > OVERSHOOT * losses[0]:
        return say(
            "The loss shot up, so the learning rate of {rate:g} is likely too high: steps that "
            "large leave the neurons stuck. Try one ten times smaller.",
            rate=rate,
        )
    if any(isinstance(layer, Dense) and layer.neurons < 4 for layer in hidden):
        return say("A layer is likely too narrow to tell ten digits apart. Give it more neurons.")
    if any(isinstance(layer, Dropout) and layer.rate > 0.8 for layer in hidden):
        return say("Dropout likely hides too much of the signal. Try a rate of 0.5 or less.")
    if recipe.initialisation == "small" and len(hidden) > 2:
        return say("Weights that start so small likely fade the signal out. Try He initialisation.")
    if sum(isinstance(layer, Sigmoid) for layer in hidden) > 2:
        return say("The gradient likely vanishes on its way back through the sigmoids. Try ReLU.")
    if len(losses) < FEW_UPDATES:
        return say("It made only {n} updates. Try more epochs, or a smaller batch.", n=len(losses))
    if recipe.augmentation.shift > 7 or recipe.augmentation.rotate > 90:
        return say("The augmentation likely changes the digits beyond recognition. Try less of it.")
    if recipe.learning_rate >= (0.05 if recipe.optimiser == "adamw" else 1):
        return say(
            "The learning rate of {rate:g} is likely too high. Try one ten times smaller.",
            rate=rate,
        )
    return say(
        "The learning rate of {rate:g} is likely too low. Try one ten times larger.", rate=rate
    )
