package unmoved.prepare;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import unmoved.probe.Json;
import unmoved.probe.Request;
import unmoved.probe.Snippet;

/**
 * The last step of a scenario's setup: compiles its cases and stubs, and leaves a plan for the probe. Its arguments
 * are whether the scenario has a setup of its own, and a class path that its command names.
 */
public final class Prepare {
    private final Map<String, Unit> units = new LinkedHashMap<>();
    private final List<Object> collaborators = new ArrayList<>();

    private Prepare() {}

    public static void main(String[] arguments) throws IOException {
        Map<String, Object> plan;
        try {
            plan = new Prepare().plan(Boolean.parseBoolean(arguments[0]), arguments[1]);
        } catch (BadInput bad) {
            plan = Json.object("error", bad.getMessage());
        }
        Files.writeString(Path.of(Request.PLAN), Json.write(plan));
    }

    private Map<String, Object> plan(boolean hasSetup, String commandsPath) throws BadInput, IOException {
        List<String> cases = new ArrayList<>();
        boolean isDriven = Request.SOURCE != null && Request.SOURCE.endsWith(".java");
        if (isDriven) {
            Unit source = unit(Request.SOURCE, "`source`");
            for (Object item : Request.CASES) {
                Map<?, ?> entry = (Map<?, ?>) item;
                String label = "case `" + entry.get("name") + "`";
                String body = Snippets.caseBody((String) entry.get("code"), label);
                cases.add(source.add(source.mainType(), label, "void " + Snippet.CASE_METHOD, body));
            }
        }
        for (Map.Entry<?, ?> stub : Request.STUB.entrySet()) {
            addCollaborator((String) stub.getKey(), (String) stub.getValue());
        }
        for (Object watch : Request.WATCH) {
            addCollaborator((String) watch, null);
        }
        List<Unit> edited = units.values().stream().filter(Unit::hasSnippets).toList();
        String path = edited.isEmpty() ? "" : new Build(edited, new Layout(edited, commandsPath)).run(isDriven, hasSetup);
        return Json.object("classpath", path, "cases", cases, "collaborators", collaborators);
    }

    private void addCollaborator(String key, String expression) throws BadInput, IOException {
        int colon = key.lastIndexOf(':');
        if (!key.startsWith(".java:", colon - ".java".length())) {
            return;
        }
        String label = (expression == null ? "watch `" : "stub `") + key + "`";
        String name = key.substring(colon + 1);
        Unit unit = unit(key.substring(0, colon), label);
        String type = unit.typeDeclaring(name, label);
        String stub = expression == null ? null : unit.add(type.split("\\$")[0], label, "Object " + Snippet.STUB_METHOD,
                Snippets.stubBody(expression, label));
        collaborators.add(Json.object("key", key, "type", unit.qualified(type),
                "method", name.substring(name.lastIndexOf('.') + 1), "stub", stub));
    }

    private Unit unit(String file, String label) throws BadInput, IOException {
        Path path = Path.of(Request.PROJECT).resolve(file).normalize();
        if (!Files.isRegularFile(path)) {
            throw new BadInput(label + " names " + file + ", which does not exist");
        }
        if (!units.containsKey(path.toString())) {
            units.put(path.toString(), new Unit(path));
        }
        return units.get(path.toString());
    }
}
