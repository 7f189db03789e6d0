// A table of runs' results. Each has the line that it has in the charts.
import { el, fillTable, row } from "../lib/dom.js";
import { count, duration } from "../lib/format.js";
import { say } from "../lib/say.js";
import { swatch } from "../lib/chart.js";
import { accuracyInWords, outcomeInWords } from "./feed.js";

export function fillStandings(table, runs) {
  fillTable(
    table,
    [
      say("Run"),
      say("accuracy"),
      say("state"),
      say("time"),
      say("updates"),
      say("images a second"),
    ],
    runs.map((run, series) => {
      const label = el("span", { title: run.summary.join(" · ") }, swatch(series), run.label);
      const effort = [duration(run.seconds), count(run.step), count(run.images_per_second ?? 0)];
      return row([label, accuracyInWords(run), outcomeInWords(run), ...effort]);
    }),
  );
  return table;
}
