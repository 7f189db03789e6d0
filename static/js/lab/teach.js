export { default } from "../teach/view.js";
