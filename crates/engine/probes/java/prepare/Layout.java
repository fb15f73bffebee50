package unmoved.prepare;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import unmoved.probe.Request;

/** Where a project keeps its sources, resources and dependencies. */
final class Layout {
    private static final Path PROJECT = Path.of(Request.PROJECT);
    private static final List<String> BUILD_FILES = List.of("pom.xml", "build.gradle", "build.gradle.kts");
    private static final int DEEPEST_MODULE = 3;

    /** The first is that of the scenario's source. */
    final List<Path> roots = new ArrayList<>();
    final List<Path> classPath = new ArrayList<>();

    Layout(List<Unit> units, String commandsPath) throws IOException, BadInput {
        for (String entry : (commandsPath + ":" + System.getenv().getOrDefault("CLASSPATH", "")).split(":")) {
            if (entry.endsWith("*")) {
                addJars(PROJECT.resolve(entry.replace("*", "")));
            } else if (!entry.isEmpty()) {
                classPath.add(PROJECT.resolve(entry));
            }
        }
        for (Unit unit : units) {
            add(roots, unit.root());
        }
        Path module = roots.get(0);
        while (module.startsWith(PROJECT) && !isModule(module) && module.getParent() != null) {
            module = module.getParent();
        }
        if (isModule(module)) {
            addModule(module);
        }
        // A plain project keeps its resources among its sources. Class files there come after the fresh ones.
        classPath.add(roots.get(0));
        addJars(PROJECT.resolve("lib"));
        addJars(PROJECT.resolve("libs"));
    }

    private static boolean isModule(Path folder) {
        return BUILD_FILES.stream().anyMatch(name -> Files.exists(folder.resolve(name)));
    }

    private void addModule(Path module) throws IOException, BadInput {
        List<Path> modules = new ArrayList<>(List.of(module));
        findModules(module.startsWith(PROJECT) ? PROJECT : module, 0, modules);
        boolean forTests = roots.get(0).endsWith("src/test/java");
        if (forTests) {
            add(classPath, module.resolve("src/test/resources"));
        }
        for (Path each : modules) {
            add(roots, each.resolve("src/main/java"));
            add(classPath, each.resolve("src/main/resources"));
        }
        classPath.addAll(new Dependencies(modules).of(module));
        // For generated code and other languages. Whatever has a Java source is compiled anew and comes first.
        for (Path each : modules) {
            for (String built : List.of("target/classes", "build/classes/java/main", "build/classes/kotlin/main")) {
                add(classPath, each.resolve(built));
            }
        }
    }

    private static void findModules(Path folder, int depth, List<Path> modules) throws IOException {
        if (isModule(folder)) {
            add(modules, folder);
        }
        for (Path child : depth == DEEPEST_MODULE ? List.<Path>of() : Repositories.list(folder)) {
            String name = child.getFileName().toString();
            if (!name.matches("\\..*|src|target|build|node_modules") && Files.isDirectory(child)) {
                findModules(child, depth + 1, modules);
            }
        }
    }

    private void addJars(Path folder) throws IOException {
        Repositories.list(folder).stream().filter(file -> file.toString().endsWith(".jar")).forEach(classPath::add);
    }

    private static void add(List<Path> list, Path folder) {
        if (Files.isDirectory(folder) && !list.contains(folder)) {
            list.add(folder);
        }
    }
}
