// Arguments that several relay commands share.
import { operand, option, options } from "./command.ts";
import { beanId, filePath, nonBlank, pair } from "./values.ts";

export const ID = operand({ help: "The bean, with or without its prefix" }, beanId);

export const BRANCH = option("The branch that has the bean, if the handed one is gone", {
  value: "BRANCH",
  read: nonBlank,
});

export const INPUT_ARGS = {
  copy: options("The copy of a git input that you work from; it is remembered", { value: "NAME=PATH", read: pair }),
  clone: option("Make fresh clones of the git inputs at their pins, under this folder", {
    value: "DIR",
    read: filePath,
  }),
  confirm: options("Vouch for an input that Baton cannot measure, by name or row", { value: "NAME", read: nonBlank }),
};
