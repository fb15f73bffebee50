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
import java.util.stream.Stream;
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

    /**
     * The types that a name such as {@code Inner} or {@code Outer.Inner} can mean, the main one first. Empty means any.
     */
    List<String> typesCalled(String name) {
        return types.keySet().stream()
                .filter(type -> name.isEmpty() || ("." + type.replace('$', '.')).endsWith("." + name))
                .sorted(Comparator.comparing(type -> !type.equals(mainType()))).toList();
    }

    boolean declares(String type, String method) {
        return types.get(type).getMembers().stream().anyMatch(member -> member instanceof MethodTree found
                && found.getBody() != null && found.getName().contentEquals(method));
    }

    /** What a type extends and implements, as it is written. */
    List<String> parentsOf(String type) {
        ClassTree tree = types.get(type);
        return Stream.concat(Stream.ofNullable(tree.getExtendsClause()), tree.getImplementsClause().stream())
                .map(parent -> parent.toString().replaceAll("(?s)<.*", "")).toList();
    }

    /** The source of a type that this file names, or null. */
    Path sourceOf(String name) {
        String outermost = name.replaceFirst("(\\b[A-Z]\\w*)\\..*", "$1");
        List<String> candidates = new ArrayList<>(List.of(qualified(outermost), outermost));
        parsed.tree().getImports().stream()
                .map(line -> line.getQualifiedIdentifier().toString().replace("*", outermost))
                .filter(full -> full.endsWith("." + outermost)).forEach(candidates::add);
        return candidates.stream().map(full -> root().resolve(full.replace('.', '/') + ".java")).filter(Files::exists)
                .findFirst().orElse(null);
    }

    /** The folder that holds its package's. */
    Path root() {
        String folder = path.getParent().toString();
        String inside = "/" + packageName().replace('.', '/');
        return Path.of(folder.endsWith(inside) ? folder.substring(0, folder.length() - inside.length()) : folder);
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
        return error.getMessage(Locale.ROOT).replaceAll("\\n\\s*location: .*Unmoved\\d.*", "")
                .replaceAll("\\s*\\n\\s*", "; ")
                .replaceAll(" +", " ");
    }

    private static Path relative(Path path) {
        return Path.of(Request.PROJECT).relativize(path);
    }
}
