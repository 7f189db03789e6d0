export { default } from "../models/view.js";
