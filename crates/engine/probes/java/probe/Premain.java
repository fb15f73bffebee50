package unmoved.probe;

import java.io.FileOutputStream;
import java.io.OutputStream;
import java.lang.instrument.Instrumentation;

/** The agent's entry. It is marked as a Java 8 class, so it uses nothing newer and an old JVM can load it. */
public final class Premain {
    private Premain() {}

    public static void premain(String options, Instrumentation instrumentation) throws Exception {
        String version = System.getProperty("java.specification.version");
        if (!version.startsWith("1.") && Integer.parseInt(version) >= 17) {
            Agent.start(instrumentation);
            return;
        }
        try (OutputStream channel = new FileOutputStream("/run/unmoved/channel", true)) {
            String note = "Java " + version + " is older than 17, so its calls, reads and source lines are not seen";
            channel.write(("{\"note\":\"" + note + "\"}\n").getBytes("UTF-8"));
        }
    }
}
