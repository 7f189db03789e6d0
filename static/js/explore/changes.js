// The changes that Robustness makes to images, in words.
import { fixed, percent, signed } from "../lib/format.js";
import { say } from "../lib/say.js";

// `setting` is the change's name in a recipe's augmentation, and `reach` writes that setting.
// The drawing is changed by the `first` amount until another is pointed at.
export const CHANGES = {
  rotation: {
    name: say("Rotation"),
    axis: say("turned clockwise"),
    format: (degrees) => `${fixed(degrees, 0)}°`,
    setting: "rotate",
    reach: (degrees) => `±${fixed(degrees, 0)}°`,
    first: 30,
  },
  shift: {
    name: say("Shift"),
    axis: say("pixels to the right"),
    format: (pixels) => signed(pixels, 0),
    setting: "shift",
    reach: (pixels) => `±${fixed(pixels, 1)} px`,
    first: 4,
  },
  scale: {
    name: say("Scale"),
    axis: say("size"),
    format: (factor) => percent(factor, 0),
    setting: "scale",
    reach: (log) => `${percent(Math.exp(-log), 0)}–${percent(Math.exp(log), 0)}`,
    first: 1.4,
  },
  noise: {
    name: say("Noise"),
    axis: say("deviation, as a share of white"),
    format: (deviation) => percent(deviation, 0),
    first: 0.2,
  },
  pen: {
    name: say("Pen width"),
    axis: say("pixels wider"),
    format: (pixels) => signed(pixels, 1),
    setting: "pen",
    reach: (pixels) => `±${fixed(pixels, 1)} px`,
    first: 2,
  },
};

export const changeOf = ({ change }) => (Object.hasOwn(CHANGES, change) ? change : "rotation");

export function lessonOf(change, hasTwins) {
  if (!hasTwins) return say("A network tends to cope best with what it met in training.");
  if (["noise", "pen"].includes(change)) {
    return say("Neither twin was trained with this change, so augmentation promises nothing here.");
  }
  return say(
    "The twins are one small network, trained with and without turned, shifted and scaled " +
      "images. The gap between their curves is what augmentation buys.",
  );
}

export function trainingOf(augmentation, { setting, reach }) {
  if (!augmentation) return "";
  const amount = Number(augmentation[setting]);
  return amount
    ? say("augmented by {reach}", { reach: reach(amount) })
    : say("not augmented in this way");
}
