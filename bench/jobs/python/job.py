"""Monthly statements: reads the orders, writes one file for each customer and a summary."""
import csv
import json
import os
from collections import defaultdict
from datetime import datetime, timedelta
from decimal import Decimal

accounts = defaultdict(list)
with open("orders.csv", newline="") as orders:
    for row in csv.DictReader(orders):
        placed = datetime.strptime(row["date"], "%Y-%m-%d")
        net = Decimal(row["price"]) * int(row["quantity"])
        gross = (net * Decimal("1.19")).quantize(Decimal("0.01"))
        accounts[row["customer"]].append((placed + timedelta(days=30), row["order"], row["item"], gross))

os.makedirs("out")
totals = {}
for customer, lines in sorted(accounts.items()):
    with open(f"customers/{customer}.txt") as address:
        heading = address.read()
    total = sum(line[3] for line in lines)
    with open(f"out/{customer}.txt", "w") as statement:
        statement.write(heading)
        for due, order, item, gross in sorted(lines):
            statement.write(f"{order} {item:<12} due {due:%d %b %Y} {gross:>10}\n")
        statement.write(f"total {total}\n")
    totals[customer] = str(total)
    print(f"{customer}: {len(lines)} orders, {total} EUR", flush=True)

with open("out/summary.json", "w") as summary:
    json.dump(totals, summary, indent=2)
