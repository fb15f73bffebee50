package till;

public class Till {
    public interface Bank { String charge(int cents); }

    public interface Printer { void print(String line); }

    public static String sell(Bank bank, Printer printer, int cents) {
        org.slf4j.LoggerFactory.getLogger(Till.class).info("selling for {}", cents);
        String id = bank.charge(cents);
        printer.print("paid");
        System.out.println("sold");
        return id;
    }

    public static void main(String[] arguments) {
        System.out.println("open");
    }
}
