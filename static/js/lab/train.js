export { default } from "../train/view.js";
