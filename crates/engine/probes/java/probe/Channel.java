package unmoved.probe;

import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;

/** Messages to the tracer. */
final class Channel {
    static final String PATH = "/run/unmoved/channel";

    private static OutputStream out;
    private static volatile boolean inCase;

    private Channel() {}

    /** Sends an object with these keys and values in turn. */
    static synchronized void send(Object... pairs) {
        try {
            if (out == null) {
                out = new FileOutputStream(PATH, true);
            }
            out.write((Json.write(Json.object(pairs)) + "\n").getBytes(StandardCharsets.UTF_8));
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        }
    }

    static void event(String kind, String target, Object payload, Site site) {
        send("event", kind, "target", target, "payload", payload, "site", site == null ? null : site.json());
    }

    static void beginCase(String name, boolean isolated) {
        send("case", name, "isolated", isolated);
        inCase = true;
        Randomness.rekey();
        Reads.forget();
        Hashes.forget();
        Collaborators.forget();
    }

    static void endCase() {
        inCase = false;
        send("case", null);
    }

    static boolean inCase() {
        return inCase;
    }
}
