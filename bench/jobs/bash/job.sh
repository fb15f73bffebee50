# Per-customer extracts: five programs for each customer, as such scripts are written.
set -euo pipefail
mkdir out
for address in customers/*.txt; do
  customer=$(basename "$address" .txt)
  grep ",$customer," orders.csv | sort -t, -k3,3 -k1,1 > "out/$customer.csv"
  total=$(awk -F, '{ sum += $5 * $6 } END { printf "%.2f", sum }' "out/$customer.csv")
  name=$(head -n 1 "$address")
  echo "$customer,$name,$total" >> out/summary.csv
  echo "$customer: $total EUR"
done
