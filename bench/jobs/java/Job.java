import java.io.PrintWriter;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Invoices: reads the orders, writes one file for each customer and a summary. */
public class Job {
    record Line(String order, LocalDate due, String item, BigDecimal gross) {}

    public static void main(String[] args) throws Exception {
        BigDecimal tax = new BigDecimal("1.19");
        Map<String, List<Line>> accounts = new TreeMap<>();
        List<String> rows = Files.readAllLines(Path.of("orders.csv"));
        for (String row : rows.subList(1, rows.size())) {
            String[] field = row.split(",");
            BigDecimal net = new BigDecimal(field[5]).multiply(new BigDecimal(field[4]));
            BigDecimal gross = net.multiply(tax).setScale(2, RoundingMode.HALF_EVEN);
            Line line = new Line(field[0], LocalDate.parse(field[2]).plusDays(30), field[3], gross);
            accounts.computeIfAbsent(field[1], customer -> new ArrayList<>()).add(line);
        }

        Files.createDirectory(Path.of("out"));
        try (PrintWriter summary = new PrintWriter("out/summary.csv")) {
            for (var account : accounts.entrySet()) {
                String customer = account.getKey();
                List<Line> lines = account.getValue();
                lines.sort(Comparator.comparing(Line::due));
                BigDecimal total = BigDecimal.ZERO;
                try (PrintWriter invoice = new PrintWriter("out/" + customer + ".txt")) {
                    invoice.print(Files.readString(Path.of("customers", customer + ".txt")));
                    for (Line line : lines) {
                        invoice.printf("%s %-12s due %s %10.2f%n", line.order(), line.item(), line.due(), line.gross());
                        total = total.add(line.gross());
                    }
                }
                summary.println(customer + "," + total);
                System.out.println(customer + ": " + lines.size() + " orders, " + total + " EUR");
            }
        }
    }
}
