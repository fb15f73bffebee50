charge()  { printf '%s,%d\n' "$1" "$2" >> charges.csv; printf 'charged %s\n' "$1"; }
commit()  { printf '%d\n' "$1" > batch.committed; }
receipt() { { printf 'We have charged you '; printf '%d cents.\n' "$1"; } > receipt.eml; }

sum=0
while IFS=, read -r id price; do charge "$id" "$price"; sum=$((sum + price)); done < orders.csv
commit "$sum"; receipt "$sum"
