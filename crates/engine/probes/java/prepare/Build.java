package unmoved.prepare;

import java.io.IOException;
import java.io.Writer;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.tools.Diagnostic;
import javax.tools.DiagnosticCollector;
import javax.tools.ForwardingJavaFileManager;
import javax.tools.JavaFileManager;
import javax.tools.JavaFileObject;
import javax.tools.StandardJavaFileManager;
import unmoved.probe.Request;

/** Compiles the snippets with the project's sources as they are now, so that no stale class is ever run. */
record Build(List<Unit> units, Layout layout) {
    private static final String PROBE = "/run/unmoved/java/probe.jar";

    private enum Reach { ALL_SOURCES, SOURCES_IN_USE, EDITED_FILES }

    /** Returns the class path to run with. */
    String run(boolean isDriven, boolean setupBuilds) throws IOException, BadInput {
        Files.createDirectories(Path.of(Request.CLASSES));
        // Some classes are reached only by reflection, and some sources need more than javac. Both get a second try.
        List<Reach> tries = isDriven && !setupBuilds ? List.of(Reach.ALL_SOURCES, Reach.SOURCES_IN_USE)
                : List.of(Reach.SOURCES_IN_USE, Reach.EDITED_FILES);
        List<Diagnostic<? extends JavaFileObject>> errors = List.of();
        String cause = null;
        for (Reach reach : tries) {
            errors = compile(reach, StandardCharsets.UTF_8);
            if (errors.stream().anyMatch(error -> error.getCode().contains("unmappable"))) {
                errors = compile(reach, StandardCharsets.ISO_8859_1);
            }
            if (errors.isEmpty()) {
                return Request.CLASSES + ":" + joined(layout.classPath);
            }
            cause = cause == null || reach == Reach.SOURCES_IN_USE ? explain(errors.get(0)) : cause;
        }
        throw new BadInput(cause);
    }

    private String explain(Diagnostic<? extends JavaFileObject> error) {
        for (Unit unit : units) {
            if (unit.labelOf(error) != null) {
                return unit.labelOf(error) + " does not compile: " + Unit.message(error);
            }
        }
        return Unit.describe(error) + (error.getCode().equals("compiler.err.doesnt.exist")
                ? "; fetch the project's dependencies once, or name their jars in CLASSPATH in `env`" : "");
    }

    private List<Diagnostic<? extends JavaFileObject>> compile(Reach reach, Charset charset) throws IOException {
        DiagnosticCollector<JavaFileObject> found = new DiagnosticCollector<>();
        try (StandardJavaFileManager manager = Parsed.JAVAC.getStandardFileManager(found, null, charset)) {
            List<JavaFileObject> files = new ArrayList<>();
            units.forEach(unit -> files.add(unit.edited(layout.roots)));
            if (reach == Reach.ALL_SOURCES) {
                manager.getJavaFileObjectsFromPaths(otherSources()).forEach(files::add);
            }
            List<String> options = new ArrayList<>(List.of("-d", Request.CLASSES, "-g", "-parameters", "-nowarn",
                    "-Xprefer:source", "-implicit:class", "-cp", joined(layout.classPath) + ":" + PROBE,
                    "-sourcepath", reach == Reach.EDITED_FILES ? Request.CLASSES : joined(layout.roots)));
            if (Parsed.JAVAC.isSupportedOption("-proc:full") >= 0) {
                options.add("-proc:full");
            }
            Parsed.JAVAC.getTask(Writer.nullWriter(), withoutModules(manager), found, options, null, files).call();
        }
        return Parsed.errorsIn(found);
    }

    private List<Path> otherSources() throws IOException {
        List<Path> edited = units.stream().map(unit -> unit.path).toList();
        try (Stream<Path> files = Files.walk(layout.roots.get(0))) {
            return files.filter(file -> file.toString().endsWith(".java") && !file.endsWith("module-info.java")
                    && !edited.contains(file)).sorted().toList();
        }
    }

    /** Cases run on the class path, whether or not the project is a module. */
    private static JavaFileManager withoutModules(JavaFileManager manager) {
        return new ForwardingJavaFileManager<>(manager) {
            @Override
            public JavaFileObject getJavaFileForInput(Location location, String name, JavaFileObject.Kind kind)
                    throws IOException {
                boolean hidden = name.equals("module-info") && location.getName().matches("SOURCE_PATH|CLASS_OUTPUT");
                return hidden ? null : super.getJavaFileForInput(location, name, kind);
            }
        };
    }

    private static String joined(List<Path> paths) {
        return paths.stream().map(Path::toString).collect(Collectors.joining(":"));
    }
}
