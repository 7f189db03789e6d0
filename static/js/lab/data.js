export { dataName } from "../lib/model-choice.js";
