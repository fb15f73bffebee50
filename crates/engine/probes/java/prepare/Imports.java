package unmoved.prepare;

import java.lang.reflect.Modifier;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** Imports the JDK's everyday classes for snippets, so that tidying a file's own imports breaks no case. */
final class Imports {
    private static final List<String> EVERYDAY =
            List.of("java.util", "java.math", "java.time", "java.io", "java.nio.file",
            "java.nio.charset", "java.util.function", "java.util.stream", "java.util.concurrent",
            "java.util.concurrent.atomic");
    private static final Pattern UNQUALIFIED = Pattern.compile("(?<![\\w.$])[A-Z]\\w*");

    private Imports() {}

    /** {@code visible} has the file's package and its imports. A name that the file already knows keeps its meaning. */
    static String missing(String source, List<String> snippets, List<String> visible, List<Path> roots) {
        Set<String> wanted = names(String.join(" ", snippets));
        wanted.removeAll(names(source));
        StringBuilder imports = new StringBuilder(" import static unmoved.probe.Helpers.*;");
        for (String name : wanted) {
            if (visible.stream().noneMatch(scope -> provides(scope, name, roots))) {
                EVERYDAY.stream().filter(scope -> isInJdk(scope + "." + name)).findFirst()
                        .ifPresent(scope -> imports.append(" import ").append(scope).append('.').append(name)
                                .append(';'));
            }
        }
        return imports.toString();
    }

    private static Set<String> names(String text) {
        String code = Snippets.NOT_CODE.matcher(text).replaceAll(" ");
        return new TreeSet<>(UNQUALIFIED.matcher(code).results().map(MatchResult::group).toList());
    }

    private static boolean provides(String scope, String name, List<Path> roots) {
        String full = (scope.isEmpty() ? "" : scope.replace(".*", "") + ".") + name;
        return scope.endsWith("." + name) || isInJdk(full)
                || roots.stream().anyMatch(root -> Files.exists(root.resolve(full.replace('.', '/') + ".java")));
    }

    private static boolean isInJdk(String name) {
        try {
            return Modifier.isPublic(Class.forName(name, false, ClassLoader.getPlatformClassLoader()).getModifiers());
        } catch (ClassNotFoundException absent) {
            return false;
        }
    }
}
