package till;

import static org.mockito.Mockito.*;

import org.junit.Ignore;
import org.junit.Test;

public class TillTest {
    @Test
    public void sells() {
        Till.Bank bank = mock(Till.Bank.class);
        Till.Printer printer = mock(Till.Printer.class);
        when(bank.charge(250)).thenReturn("c1");
        Till.sell(bank, printer, 250);
        verify(printer).print("paid");
    }

    @Test
    public void fails() {
        new Exception("printed").printStackTrace();
        throw new IllegalStateException();
    }

    @Ignore
    @Test
    public void waits() {}
}
