package unmoved.probe;

import java.io.ByteArrayOutputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.HexFormat;
import java.util.Map;

/** Reports what a test prints. The tracer cannot, since the runner captures it and sends it on in its own words. */
final class Output extends OutputStream {
    private static final Map<String, ByteArrayOutputStream> UNFINISHED =
            Map.of("stdout", new ByteArrayOutputStream(), "stderr", new ByteArrayOutputStream());
    private static PrintStream out;
    private static PrintStream err;

    private final String target;
    private final PrintStream runners;

    private Output(String target, PrintStream runners) {
        this.target = target;
        this.runners = runners;
    }

    static void intercept() {
        if (System.out != out) {
            out = new PrintStream(new Output("stdout", System.out), false, Charset.defaultCharset());
            System.setOut(out);
        }
        if (System.err != err) {
            err = new PrintStream(new Output("stderr", System.err), false, Charset.defaultCharset());
            System.setErr(err);
        }
    }

    static void finishLines() {
        for (String target : new String[] {"stdout", "stderr"}) {
            if (UNFINISHED.get(target).size() > 0) {
                report(target, false);
            }
        }
    }

    private static void report(String target, boolean newline) {
        byte[] line = UNFINISHED.get(target).toByteArray();
        UNFINISHED.get(target).reset();
        Object payload;
        try {
            String text = StandardCharsets.UTF_8.newDecoder().decode(ByteBuffer.wrap(line)).toString();
            // A stack trace's frames tell only how the code is laid out.
            if (text.matches("\t+(at \\S+\\(.*\\).*|\\.\\.\\. \\d+ more)")) {
                return;
            }
            payload = newline ? text : Json.object("text", text, "newline", false);
        } catch (CharacterCodingException notText) {
            payload = Json.object("escaped", HexFormat.of().withPrefix("\\x").formatHex(line), "newline", newline);
        }
        Channel.event("log", target, payload, Site.current());
    }

    @Override
    public void write(int value) {
        write(new byte[] {(byte) value}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int from, int length) {
        if (Channel.inCase() && !Explained.isActive()) {
            for (int i = from; i < from + length; i++) {
                if (bytes[i] == '\n') {
                    report(target, true);
                } else {
                    UNFINISHED.get(target).write(bytes[i]);
                }
            }
        }
        Explained.begin();
        try {
            runners.write(bytes, from, length);
            runners.flush();
        } finally {
            Explained.end();
        }
    }
}
