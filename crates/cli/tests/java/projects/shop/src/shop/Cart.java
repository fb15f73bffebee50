package shop;

import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.util.*;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.logging.Logger;

public class Cart {
    public enum Size { S, M, L, XL, XXL, TALL }

    public record Line(String name, Size size) {}

    public interface Stock {
        long count(String name);
        Optional<String> shelf(String name);
        CompletableFuture<String> reserve(String name);
    }

    public static class Mailer {
        Mailer(String host) { throw new IllegalStateException("no network"); }
        String send(Object body) { return "real"; }
    }

    static class Loud {
        private Object next = this;
        @Override public String toString() { System.out.println("toString ran"); return "loud"; }
    }

    static class Tags extends ArrayList<String> {
        @Override public Iterator<String> iterator() { System.out.println("iterator ran"); return super.iterator(); }
    }

    static class Declined extends Exception {
        private final int code = 51;
        Declined() { super("declined"); }
    }

    private static int made;
    private final List<Line> lines = new ArrayList<>();

    void add(String name) { lines.add(new Line(name, Size.M)); made++; }

    private static Object same(Object value) { return value; }

    static void sort(int[] numbers, List<String> untouched) { Arrays.sort(numbers); }

    static String first(Mailer mailer, Iterator<String> names) { mailer.send(names); mailer.send(new Loud()); return names.next(); }

    static List<Object> ask(Stock stock) {
        return List.of(stock.count("a"), stock.count("b"), stock.count("c"), stock.shelf("a"), stock.reserve("a").join());
    }

    static void pay() throws Declined { throw new Declined(); }

    static int third(List<Integer> list) { return list.get(2); }

    static double price(int cents) { return Rates.round(cents * Rates.fetch("EUR")); }

    static void save() throws Exception { Files.writeString(Path.of("cart.txt"), "tea"); }

    static boolean saved() { return Files.exists(Path.of("cart.txt")); }

    static List<Object> draw() {
        Supplier<UUID> ids = UUID::randomUUID;
        return List.of(Math.random() < 2, ids.get(), new Random().nextInt(), java.util.concurrent.ThreadLocalRandom.current().nextInt(),
                new java.security.SecureRandom().nextInt(), new HashSet<>(List.of(Size.values())).toString(), new Object() {}.hashCode());
    }

    static String read() throws Exception {
        java.util.concurrent.TimeUnit.SECONDS.sleep(2);
        return new Date().getTime() + " " + System.getenv().get("REGION");
    }

    static void log() {
        Logger.getLogger("cart").log(java.util.logging.Level.INFO, "{0} items", 2);
        Logger.getLogger("cart").fine("not enabled");
        org.slf4j.LoggerFactory.getLogger(Cart.class).warn("{} is late", "tea", new IllegalStateException("van"));
    }

    static void store() throws Exception {
        try (var db = DriverManager.getConnection("jdbc:sqlite:cart.db")) {
            db.createStatement().executeUpdate("create table t (a, b)");
            db.setAutoCommit(false);
            var insert = db.prepareStatement("insert into t values (?, ?)");
            for (int i = 1; i <= 2; i++) { insert.setInt(1, i); insert.setString(2, "tea"); insert.addBatch(); }
            insert.executeBatch();
            db.commit();
        }
    }
}
