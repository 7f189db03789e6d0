// A table of runs' results. Each has the line that it has in the charts.
import { el, fillTable, row } from "./dom.js";
import { count, duration } from "./format.js";
import { say } from "./say.js";
import { swatch } from "./chart.js";
import { accuracyInWords, outcomeInWords } from "./runs.js";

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
