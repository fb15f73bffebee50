package unmoved.probe;

import java.lang.instrument.ClassFileTransformer;
import java.security.CodeSource;
import java.security.ProtectionDomain;
import java.util.List;
import unmoved.probe.ClassFile.Method;

/** Decides, as each class loads, which hooks it gets. */
final class Transformer implements ClassFileTransformer {
    private final boolean runsCases;

    Transformer(boolean runsCases) {
        this.runsCases = runsCases;
    }

    @Override
    public byte[] transform(ClassLoader loader, String name, Class<?> redefined, ProtectionDomain domain,
            byte[] bytes) {
        if (name == null || name.startsWith("unmoved/") || name.endsWith(Spy.SUFFIX)) {
            return null;
        }
        try {
            if (runsCases && name.equals("java/sql/DriverManager")) {
                Driver.spoil();
            }
            if (Libraries.isHooked(name)) {
                return library(new ClassFile(bytes));
            }
            CodeSource origin = loader == null || domain == null ? null : domain.getCodeSource();
            String place = origin == null || origin.getLocation() == null ? "jrt:" : origin.getLocation().toString();
            boolean inJar = place.endsWith(".jar") || place.contains(".jar!");
            boolean installed = place.contains("/.m2/") || place.contains("/.gradle/")
                    || place.contains(":/usr/share/");
            return place.startsWith("jrt:") || inJar && installed ? null : project(new ClassFile(bytes), inJar);
        } catch (RuntimeException fault) {
            Channel.send(runsCases ? "error" : "note", "the Java probe cannot see into " + name + ": " + fault);
            return null;
        }
    }

    private static byte[] library(ClassFile file) {
        Rewriter rewriter = new Rewriter(file);
        for (Method method : List.copyOf(file.methods)) {
            Hook hook = hasOwnBody(method) ? Libraries.hook(file.name(), method.name(), method.descriptor()) : null;
            if (hook != null) {
                rewriter.wrap(method, hook, 0);
            }
        }
        return file.toBytes();
    }

    private byte[] project(ClassFile file, boolean inJar) {
        Rewriter rewriter = new Rewriter(file);
        if (file.name().contains(Snippet.MARK)) {
            if (file.method(Snippet.CASE_METHOD) != null) {
                rewriter.hookLastCall(file.method(Snippet.CASE_METHOD));
            }
            rewriter.hookCalls(null);
            return file.toBytes();
        }
        String source = Sources.find(file.name(), file.sourceFile(), inJar);
        if (source == null || !file.takesMethods() || file.name().contains("$MockitoMock$")) {
            return null;
        }
        rewriter.hookCalls(source);
        if (Request.namesCollaborators()) {
            for (Method method : List.copyOf(file.methods)) {
                List<Hook> hooks = hasOwnBody(method) ? Collaborators.hooks(file.name(), method) : List.of();
                for (int layer = 0; layer < hooks.size(); layer++) {
                    rewriter.wrap(method, hooks.get(layer), layer);
                }
            }
        }
        Hashes.steadyInstances(file);
        if (runsCases) {
            rewriter.hookInitializer();
        }
        return file.toBytes();
    }

    private static boolean hasOwnBody(Method method) {
        return method.attributes().containsKey("Code") && (method.access() & ClassFile.SYNTHETIC) == 0
                && !method.name().startsWith("<");
    }
}
