// The figures, by the names that the lesson's text gives them.
import { backpropagation } from "./backpropagation.js";
import { arrows, paths } from "./batches.js";
import { convolution, kernels } from "./convolution.js";
import { downhill } from "./downhill.js";
import { augmentation, initialisation, overfitting, rate, shuffle } from "./habits.js";
import { layers } from "./layers.js";
import { loss } from "./loss.js";
import { neuron } from "./neuron.js";
import { pixels } from "./pixels.js";
import { product } from "./product.js";

export const FIGURES = {
  pixels,
  neuron,
  layers,
  loss,
  downhill,
  backpropagation,
  paths,
  arrows,
  product,
  rate,
  shuffle,
  initialisation,
  augmentation,
  overfitting,
  convolution,
  kernels,
};
