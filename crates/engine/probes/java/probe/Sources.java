package unmoved.probe;

import java.io.File;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Tells the project's classes from all others: they are those whose source file is in the project. */
final class Sources {
    private static final String[] USUAL_ROOTS = {"/src/main/java/", "/src/test/java/", "/src/", "/"};
    private static final Map<String, String> FILES = new ConcurrentHashMap<>();
    private static Map<String, List<String>> byName;

    private Sources() {}

    /** The source of a loaded class of the project, or null. */
    static String fileOf(String className) {
        return FILES.get(className);
    }

    /** Looks for a class's source, and remembers it. Returns null if the class is not the project's. */
    static String find(String internalName, String fileName, boolean inJar) {
        String relative = internalName.substring(0, internalName.lastIndexOf('/') + 1) + fileName;
        String file = locate(relative, fileName, inJar);
        if (file != null) {
            FILES.put(internalName.replace('/', '.'), file);
        }
        return file;
    }

    private static synchronized String locate(String relative, String fileName, boolean inJar) {
        if (byName == null) {
            for (String root : USUAL_ROOTS) {
                if (new File(Request.PROJECT + root + relative).isFile()) {
                    return Request.PROJECT + root + relative;
                }
            }
            byName = new HashMap<>();
            index(new File(Request.PROJECT));
        }
        List<String> files = byName.getOrDefault(fileName, List.of());
        for (String file : files) {
            if (file.endsWith("/" + relative)) {
                return file;
            }
        }
        // A source need not lie in its package's folder, but a namesake in a jar is more likely a library's.
        return files.isEmpty() || inJar ? null : files.get(0);
    }

    private static void index(File folder) {
        String[] names = folder.list();
        if (names == null) {
            return;
        }
        Arrays.sort(names);
        for (String name : names) {
            File file = new File(folder, name);
            if (name.endsWith(".java")) {
                byName.putIfAbsent(name, new ArrayList<>());
                byName.get(name).add(file.getPath());
            } else if (!name.startsWith(".") && !name.endsWith(".class") && !Request.TOOLCHAIN_FOLDERS.contains(name)
                    && file.isDirectory() && !Files.isSymbolicLink(file.toPath())) {
                index(file);
            }
        }
    }
}
