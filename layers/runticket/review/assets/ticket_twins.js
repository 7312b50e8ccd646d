// Another form of the same haul, compared value by value.

import { session } from "./api.js";
import { h, table } from "./dom.js";
import { capital, fieldKind, fieldLabel, ticketLink, written } from "./format.js";
import { recordOf } from "./ticket_edit.js";

const NUMBERS = new Set(["gauge", "temperature", "gravity", "percent", "barrels", "factor", "pressure"]);
const copies = (ticket, other) => ticket.runs.some((run) => run.copy_of === other.id);
const isVoided = ({ records }) => records.length > 0 && records.every(({ state }) => state === "voided");
// The doubt names the other ticket by its file.
const wasCorrected = (ticket, twin) =>
  ticket.doubts.some(
    ({ code, message }) => code === "copy_of_corrected" && message.includes(`(${twin.source})`),
  );

export function twinLabel(ticket, twin) {
  if (isVoided(twin)) return "Voided";
  if (copies(ticket, twin)) return "The one that counts";
  if (wasCorrected(ticket, twin)) return "Corrected since";
  return copies(twin, ticket) ? "A copy" : "A like ticket";
}

/** The words before and after the other ticket's name. */
function relation(ticket, twin) {
  if (copies(ticket, twin)) {
    if (isVoided(twin)) return ["This is a copy of ", ", which was voided. Neither counts."];
    return ["This is a copy of ", ", so its barrels count there and not here."];
  }
  if (copies(twin, ticket))
    return ["This haul came again in ", isVoided(ticket) ? ". Neither counts." : ". It counts once, here."];
  if (isVoided(ticket)) return ["This ticket is much like ", ". This one was voided."];
  if (isVoided(twin)) return ["This haul came before in ", ", which was voided. Only this one can count."];
  if (wasCorrected(ticket, twin))
    return ["This ticket reads as ", " did before it was corrected. If it is the same haul, void this one."];
  return ["This ticket is much like ", ". Both count, unless you void one."];
}

export function twinCard(ticket, twin) {
  const [before, after] = relation(ticket, twin);
  const about = [before, h("a", { href: ticketLink(twin.id) }, twin.source), after];
  const rows = differences(ticket, twin);
  const columns = [
    { title: "Differs in", cell: (row) => row.label },
    { title: "This one", cell: (row) => written(row.name, row.ours) || "Not read" },
    { title: "The other", cell: (row) => written(row.name, row.theirs) || "Not read" },
  ];
  return h(
    "section",
    { class: "card twin" },
    h("p", {}, about, !rows.length && " The two agree in every value."),
    rows.length > 0 && table(columns, rows, { label: `Differences from ${twin.source}` }),
  );
}

function differences(ticket, twin) {
  const rows = ["ticket_no", "haul_date"].map((name) => ({
    name,
    label: "",
    ours: ticket[name],
    theirs: twin[name],
  }));
  ticket.runs.forEach((run, index) => {
    const matching = run.vessel ? twin.runs.findIndex((other) => other.vessel === run.vessel) : -1;
    const theirs = twin.runs[index]?.vessel === run.vessel || matching < 0 ? index : matching;
    const label = ticket.runs.length > 1 ? `, ${run.vessel ?? `run ${index + 1}`}` : "";
    for (const { name } of session.run_fields) {
      rows.push({ name, label, ours: valueOf(ticket, index, name), theirs: valueOf(twin, theirs, name) });
    }
  });
  return rows.filter(differs).map((row) => ({ ...row, label: capital(fieldLabel(row.name)) + row.label }));
}

function valueOf(ticket, index, name) {
  const run = ticket.runs[index];
  if (run?.fields[name] && ["tank", "meter"].includes(fieldKind(name)))
    return run.vessel ?? run.fields[name].value;
  return recordOf(ticket, index)?.[name] ?? run?.fields[name]?.value ?? null;
}

function differs({ name, ours, theirs }) {
  if (ours === null || theirs === null) return ours !== theirs;
  // A copy has no record, so its seals may lack the prefix that the other's were given.
  if (fieldKind(name) === "seal") return !ours.endsWith(theirs) && !theirs.endsWith(ours);
  return NUMBERS.has(fieldKind(name)) ? Number(ours) !== Number(theirs) : ours !== theirs;
}
