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
 * are whether the scenario's own setup builds the project, and a class path that its command names.
 */
public final class Prepare {
    private static final int MOST_ANCESTORS = 20;

    private record Declared(Unit unit, String type) {}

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

    private Map<String, Object> plan(boolean setupBuilds, String commandsPath) throws BadInput, IOException {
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
        String path = edited.isEmpty()
                ? "" : new Build(edited, new Layout(edited, commandsPath)).run(isDriven, setupBuilds);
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
        String method = name.substring(name.lastIndexOf('.') + 1);
        List<String> named = unit.typesCalled(name.substring(0, Math.max(0, name.lastIndexOf('.'))));
        List<String> declaring = named.stream().filter(type -> unit.declares(type, method)).toList();
        if (declaring.size() > 1 && !declaring.get(0).equals(unit.mainType())) {
            throw new BadInput(label + " could be in any of " + declaring + "; put the class before the method's name");
        }
        String type = declaring.isEmpty() ? named.stream().findFirst().orElse(null) : declaring.get(0);
        Declared found = type == null ? null : find(unit, type, method, 0);
        if (found == null) {
            throw new BadInput(label + " names nothing: " + key.substring(0, colon) + " has no method " + name
                    + " with a body");
        }
        // The expression is defined beside the method, since that is the class at hand when it is called.
        String stub = expression == null ? null : found.unit().add(found.type().split("\\$")[0], label,
                "Object " + Snippet.STUB_METHOD, Snippets.stubBody(expression, label));
        collaborators.add(Json.object("key", key, "type", found.unit().qualified(found.type()), "method", method,
                "receiver", declaring.isEmpty() ? unit.qualified(type) : null, "stub", stub));
    }

    /** Where a type's method is declared, in it or above it; null if nowhere in the project. */
    private Declared find(Unit unit, String type, String method, int depth) throws BadInput, IOException {
        if (unit.declares(type, method)) {
            return new Declared(unit, type);
        }
        for (String parent : depth == MOST_ANCESTORS ? List.<String>of() : unit.parentsOf(type)) {
            String simple = parent.substring(parent.lastIndexOf('.') + 1);
            Path file = unit.typesCalled(parent).isEmpty() ? unit.sourceOf(parent) : unit.path;
            Unit above = file == null ? null : unit(file.toString(), parent);
            for (String each : above == null ? List.<String>of() : above.typesCalled(simple)) {
                Declared found = find(above, each, method, depth + 1);
                if (found != null) {
                    return found;
                }
            }
        }
        return null;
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
