// Order history pages: reads the orders, writes one HTML page for each customer and a manifest.
const crypto = require("node:crypto");
const fs = require("node:fs");

const money = new Intl.NumberFormat("en-GB", { style: "currency", currency: "EUR" });
const day = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeZone: "UTC" });

const accounts = new Map();
for (const line of fs.readFileSync("orders.csv", "utf8").trim().split("\n").slice(1)) {
  const [order, customer, date, item, quantity, price] = line.split(",");
  if (!accounts.has(customer)) accounts.set(customer, []);
  accounts.get(customer).push({ order, date: new Date(date), item, total: quantity * price });
}

fs.mkdirSync("out");
const manifest = {};
for (const [customer, orders] of [...accounts].sort(([a], [b]) => a.localeCompare(b))) {
  const address = fs.readFileSync(`customers/${customer}.txt`, "utf8");
  orders.sort((a, b) => a.date - b.date);
  const rows = orders.map((o) => `<tr><td>${o.order}<td>${day.format(o.date)}<td>${o.item}<td>${money.format(o.total)}`);
  const page = `<address>${address}</address>\n<table>\n${rows.join("\n")}\n</table>\n`;
  fs.writeFileSync(`out/${customer}.html`, page);
  manifest[customer] = crypto.createHash("sha256").update(page).digest("hex");
  console.log(`${customer}: ${orders.length} orders, ${page.length} bytes`);
}
fs.writeFileSync("out/manifest.json", JSON.stringify(manifest, null, 2));
