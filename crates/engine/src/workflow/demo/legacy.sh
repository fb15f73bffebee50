total=0
while IFS=, read -r order cents; do
  echo "$order,$cents" >> charges.csv
  echo "charged $order"
  total=$((total + cents))
done < orders.csv
echo "$total" > batch.committed
echo "We have charged you $total cents." > receipt.eml
