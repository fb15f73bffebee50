package unmoved.prepare;

import com.sun.source.tree.ClassTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.tree.Tree;
import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import javax.tools.Diagnostic;
import javax.tools.JavaFileObject;
import unmoved.probe.Request;
import unmoved.probe.Snippet;

/** A source file, with snippets added as nested classes so that they see all that its own code sees. */
final class Unit {
    private record Addition(int at, String label, String text) {}

    final Path path;
    private final String text;
    private final Parsed parsed;
    /** By name within the package, as in {@code Outer$Inner}. */
    private final Map<String, ClassTree> types = new LinkedHashMap<>();
    private final List<Addition> additions = new ArrayList<>();
    /** The label of what starts at each position of the edited text; null for the file's own. */
    private final TreeMap<Long, String> labels = new TreeMap<>();

    Unit(Path path) throws IOException, BadInput {
        this.path = path;
        text = read(path);
        parsed = Parsed.of(path, text);
        if (!parsed.errors().isEmpty()) {
            throw new BadInput(describe(parsed.errors().get(0)));
        }
        collect("", parsed.tree().getTypeDecls());
        if (types.isEmpty()) {
            throw new BadInput(relative(path) + " declares no class");
        }
    }

    static String read(Path path) throws IOException {
        try {
            return Files.readString(path);
        } catch (CharacterCodingException older) {
            return Files.readString(path, StandardCharsets.ISO_8859_1);
        }
    }

    private void collect(String outer, List<? extends Tree> members) {
        for (Tree member : members) {
            if (member instanceof ClassTree type) {
                types.put(outer + type.getSimpleName(), type);
                collect(outer + type.getSimpleName() + "$", type.getMembers());
            }
        }
    }

    String packageName() {
        return parsed.tree().getPackageName() == null ? "" : parsed.tree().getPackageName().toString();
    }

    String qualified(String type) {
        return packageName().isEmpty() ? type : packageName() + "." + type;
    }

    String mainType() {
        String named = path.getFileName().toString().replace(".java", "");
        return types.containsKey(named) ? named : types.keySet().iterator().next();
    }

    /** The type with the method that {@code method} or {@code Type.method} means. */
    String typeDeclaring(String name, String label) throws BadInput {
        List<String> found = new ArrayList<>();
        types.forEach((type, tree) -> {
            if (tree.getMembers().stream().anyMatch(member -> member instanceof MethodTree method && method.getBody() != null
                    && ("." + type.replace('$', '.') + "." + method.getName()).endsWith("." + name))) {
                found.add(type);
            }
        });
        if (found.isEmpty()) {
            throw new BadInput(label + " names nothing: " + relative(path) + " has no method " + name + " with a body");
        }
        if (found.size() > 1 && !found.contains(mainType())) {
            throw new BadInput(label + " could be in any of " + found + "; put the class before the method's name");
        }
        return found.size() > 1 ? mainType() : found.get(0);
    }

    /** Returns the name of the class that holds the snippet. */
    String add(String type, String label, String signature, String body) {
        String name = Snippet.MARK.substring(1) + additions.size() + "_";
        // The semicolon ends the constants of an enum.
        additions.add(new Addition(parsed.end(types.get(type)) - 1, label,
                "; static class " + name + " { static " + signature + "() throws Throwable { " + body + " } }"));
        return qualified(type) + "$" + name;
    }

    boolean hasSnippets() {
        return !additions.isEmpty();
    }

    JavaFileObject edited(List<Path> roots) {
        List<String> packages = new ArrayList<>(List.of(packageName()));
        parsed.tree().getImports().forEach(line -> packages.add(line.getQualifiedIdentifier().toString()));
        String imports = Imports.missing(text, additions.stream().map(Addition::text).toList(), packages, roots);
        int copied = parsed.tree().getPackage() == null ? 0 : parsed.end(parsed.tree().getPackage());
        StringBuilder out = new StringBuilder(text.substring(0, copied)).append(imports);
        for (Addition addition : additions.stream().sorted(Comparator.comparing(Addition::at)).toList()) {
            out.append(text, copied, addition.at());
            copied = addition.at();
            labels.put((long) out.length(), addition.label());
            labels.put((long) out.append(addition.text()).length(), null);
        }
        return Parsed.file(path, out.append(text.substring(copied)).toString());
    }

    /** The snippet that an error is in, or null. */
    String labelOf(Diagnostic<? extends JavaFileObject> error) {
        Map.Entry<Long, String> label = labels.floorEntry(error.getPosition());
        return label == null || error.getSource() == null || !Path.of(error.getSource().toUri()).equals(path)
                ? null : label.getValue();
    }

    static String describe(Diagnostic<? extends JavaFileObject> error) {
        String place = error.getSource() == null ? "the project"
                : relative(Path.of(error.getSource().toUri())) + ":" + error.getLineNumber();
        return place + " does not compile: " + message(error);
    }

    static String message(Diagnostic<?> error) {
        return error.getMessage(Locale.ROOT).replaceAll("\\n\\s*location: .*Unmoved\\d.*", "").replaceAll("\\s*\\n\\s*", "; ")
                .replaceAll(" +", " ");
    }

    private static Path relative(Path path) {
        return Path.of(Request.PROJECT).relativize(path);
    }
}
