package shop;

public class Rates {
    static double fetch(String currency) { throw new IllegalStateException("no network"); }

    static double round(double amount) {
        if (amount < 0) throw new IllegalArgumentException("negative");
        return Math.round(amount);
    }

    public static void main(String[] arguments) throws Exception {
        System.out.println(round(fetch("EUR")));
        try (var out = new java.io.FileWriter("rates.txt")) {
            out.write("EUR");
        }
        new ProcessBuilder("true").start().waitFor();
        try { round(-1); } catch (IllegalArgumentException error) { trace(error); }
        try { new java.io.FileWriter("no/such/folder"); } catch (java.io.IOException error) { trace(error); }
    }

    static void trace(Exception error) {
        System.out.println(java.util.Arrays.toString(error.getStackTrace()));
    }
}
