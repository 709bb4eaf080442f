import { readFileSync, realpathSync, rmSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { basename, join } from "node:path";
import type { Command } from "commander";
import { findConfigFiles } from "../commands/config/load.js";
import { guardOutput, isSameFile, noteInputs, replacesInput } from "../host/read-guard.js";
import { isStreamName } from "../host/write-file.js";
import { savedReportAt } from "../report/saved-report.js";
import { writeLog } from "./streams.js";

// What every command does about the files that it writes, before it starts and when it fails.

const OUTPUT_OPTIONS = new Set(["output", "output-file", "save-facts"]);
/** The usage's word for a value that may be a file. */
const PATH_WORD = /file|path|dir|chart|spec|bundle|policy/;
/** Folders that helm or kustomize reads. */
const RENDERED_OPTIONS = new Set(["chart", "kustomize"]);

interface Written {
  file: string;
  format: string;
}

/** The files that the arguments ask for, and the other arguments. It needs no parse, which may be what failed. */
function splitArguments(args: readonly string[]): { written: Written[]; others: string[] } {
  const written: Written[] = [];
  const others: string[] = [];
  const streamFormats = ["pipeline-json"];
  const mainFiles: string[] = [];
  const rest = [...args];
  for (let arg = rest.shift(); arg !== undefined; arg = rest.shift()) {
    const [, flag, attached] = /^(--output-file(?==|$)|--output(?==|$)|-o)=?(.*)$/s.exec(arg) ?? [];
    const value = flag && (attached || rest.shift());
    const [, format = "", file] = /^([^=]*)(?:=(.*))?$/s.exec(value ?? "") ?? [];
    if (!value) others.push(arg);
    else if (flag === "--output-file") mainFiles.push(value);
    else if (file === undefined) streamFormats.unshift(format);
    else written.push({ file, format: args[0] === "plan" && format === "json" ? "plan-json" : format });
  }
  return { written: [...written, ...mainFiles.map((file) => ({ file, format: streamFormats[0] ?? "" }))], others };
}

function textsIn(value: unknown): string[] {
  return [value].flat().filter((item) => typeof item === "string");
}

/**
 * Refuses an output that is also named as an input, and watches the others for being read.
 * An earlier report is not watched: it may lie in the folder that is searched, and is there to be replaced.
 */
export function guardOutputs(command: Command, args: readonly string[]): void {
  const valuesOf = (options: Command["options"]): string[] =>
    options.flatMap((option) => textsIn(command.getOptionValue(option.attributeName())));
  const { written } = splitArguments(args);
  const saved = valuesOf(command.options.filter((option) => OUTPUT_OPTIONS.has(option.name())));
  const files = [...written.map(({ file }) => file), ...saved].filter((file) => file !== "-");
  if (files.length === 0) return;

  const inputOptions = command.options.filter(
    (option) => !OUTPUT_OPTIONS.has(option.name()) && PATH_WORD.test(option.flags.split("<")[1] ?? ""),
  );
  const named = [
    ...valuesOf(inputOptions),
    ...command.registeredArguments.flatMap((argument, index) =>
      PATH_WORD.test(argument.name()) ? textsIn(command.processedArgs[index]) : [],
    ),
  ].map((path) => (path === "-" ? "/dev/stdin" : path));
  for (const file of files) {
    if (named.some((path) => isSameFile(file, path))) throw replacesInput(file);
    const format = written.find((one) => one.file === file)?.format;
    if (format === undefined || !savedReportAt(file, format)) guardOutput(file);
  }
  noteInputs(() => valuesOf(command.options.filter((option) => RENDERED_OPTIONS.has(option.name()))));
  noteInputs(settingsOfPrograms);
}

/** What helm, git and podman read without being told to. */
function settingsOfPrograms(): string[] {
  const { XDG_CONFIG_HOME, HELM_CONFIG_HOME, DOCKER_CONFIG } = process.env;
  const home = XDG_CONFIG_HOME || join(homedir(), ".config");
  const named = ["HELM_REPOSITORY_CONFIG", "HELM_REGISTRY_CONFIG", "GIT_CONFIG_GLOBAL", "CONTAINERS_CONF"];
  return [
    ...named.flatMap((variable) => process.env[variable] || []),
    ...["repositories.yaml", "registry"].map((name) => join(HELM_CONFIG_HOME || join(home, "helm"), name)),
    ...["git", "containers"].map((name) => join(home, name)),
    join(DOCKER_CONFIG || join(homedir(), ".docker"), "config.json"),
    join(homedir(), ".gitconfig"),
    ".git/config",
  ];
}

/** After a run without a verdict, an earlier go must not be taken for its result. A baseline or other input stays. */
export function removeStaleReports(args: readonly string[]): void {
  const { written, others } = splitArguments(args);
  const named = others.flatMap((arg) => [arg, arg.slice(arg.indexOf("=") + 1)]);
  for (const { file, format } of written) {
    if (isStreamName(file) || !savedReportAt(file, format)?.saysGo) continue;
    if (named.some((path) => isSameFile(file, path)) || mayBeConfiguredBaseline(file, others)) continue;
    try {
      rmSync(realpathSync.native(file));
      writeLog(`holdshort: removed ${file}, which said go for an earlier run\n`);
    } catch {
      writeLog(`holdshort: ${file} says go for an earlier run, and could not be removed\n`);
    }
  }
}

/** Goes by the text of the settings, since they may be what is wrong. */
function mayBeConfiguredBaseline(file: string, args: readonly string[]): boolean {
  const given = args.flatMap((arg, index) =>
    arg === "--config" ? (args[index + 1] ?? []) : (/^--config=(.+)$/s.exec(arg)?.[1] ?? []),
  );
  const names = [basename(file), basename(realpathSync.native(file))];
  return [...given, ...findConfigFiles()].some((config) => {
    const lines = statSync(config, { throwIfNoEntry: false })?.isFile() ? readFileSync(config, "utf8").split("\n") : [];
    return lines.some(
      (line, index) => /base/i.test(line) && names.some((name) => `${line} ${lines[index + 1] ?? ""}`.includes(name)),
    );
  });
}
