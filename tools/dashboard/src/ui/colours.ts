// These read well on both themes' backgrounds, so a target keeps its colour everywhere.
const targetColours = new Map([
  ["cpu", ["#4c86f0"]],
  ["cuda", ["#dd9a12", "#b5772b", "#c9b321", "#e0773a"]],
  ["vulkan", ["#a56be8", "#d765c4", "#7c6ff0", "#c0559a"]],
]);

export const teal = "#17a998";
export const palette = ["#e8663c", "#5b7fd6", "#3fa56b", "#c95fa8", "#b8962e", "#3d9fbd", "#8f74d8"];
export const neutral = "#8791a1";
export const danger = "#e5484d";

export function targetColour(id: string) {
  if (id === "cpu:all") return teal;
  const [kind, number] = id.split(":");
  const shades = targetColours.get(kind);
  return shades ? shades[(Math.abs(parseInt(number)) || 0) % shades.length] : neutral;
}

export function faded(colour: string, alpha: number) {
  const digits = Math.round(alpha * 255).toString(16);
  return colour + digits.padStart(2, "0");
}

/** Black or white, whichever stands out more. That is always by over 4.5 to 1. */
export function inkOn(colour: string) {
  const [red, green, blue] = [1, 3, 5].map(
    (at) => ((parseInt(colour.slice(at, at + 2), 16) / 255 + 0.055) / 1.055) ** 2.4,
  );
  return 0.2126 * red + 0.7152 * green + 0.0722 * blue > 0.179 ? "#000" : "#fff";
}

/** For a canvas, which cannot read the style sheet. */
export const themeValue = (name: string) =>
  getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
