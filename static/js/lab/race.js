export { default } from "../race/view.js";
