package unmoved.probe;

import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;

/** What this run wants, and where the step that compiles its snippets leaves them. */
public final class Request {
    public static final String CLASSES = "/run/unmoved/java/classes/";
    public static final String PLAN = "/run/unmoved/java/plan.json";

    private static final Map<?, ?> ALL = read("/run/unmoved/request.json");
    public static final String PROJECT = (String) ALL.get("project");
    public static final List<?> TOOLCHAIN_FOLDERS = (List<?>) ALL.get("toolchain_folders");
    public static final String SOURCE = (String) ALL.get("source");
    public static final List<?> CASES = (List<?>) ALL.get("cases");
    public static final Map<?, ?> STUB = (Map<?, ?>) ALL.get("stub");
    public static final List<?> WATCH = (List<?>) ALL.get("watch");

    private Request() {}

    static boolean namesCollaborators() {
        return (STUB.keySet() + " " + WATCH).contains(".java:");
    }

    static Map<?, ?> read(String path) {
        try (InputStream file = new FileInputStream(path)) {
            return Json.read(new String(file.readAllBytes(), StandardCharsets.UTF_8));
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        }
    }
}
