export const carryDrawing = () => {};
