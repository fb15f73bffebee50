package unmoved.prepare;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import unmoved.probe.Request;

/** The artifacts that Maven and Gradle have already fetched. */
final class Repositories {
    private static final Pattern CHOSEN =
            Pattern.compile("(?:-Dmaven\\.repo\\.local=|<localRepository>\\s*)([^\\s<]+)");

    private final List<Path> maven = new ArrayList<>();
    private final Path gradle;

    Repositories() throws IOException {
        Map<String, String> env = System.getenv();
        String home = env.getOrDefault("HOME", System.getProperty("user.home"));
        StringBuilder settings = new StringBuilder(env.getOrDefault("MAVEN_OPTS", ""));
        for (Path file : List.of(Path.of(Request.PROJECT, ".mvn/maven.config"), Path.of(home, ".m2/settings.xml"))) {
            settings.append(' ').append(Files.exists(file) ? Unit.read(file).replaceAll("(?s)<!--.*?-->", "") : "");
        }
        for (Matcher chosen = CHOSEN.matcher(settings); chosen.find();) {
            maven.add(Path.of(Request.PROJECT).resolve(chosen.group(1).replace("${user.home}", home)));
        }
        maven.add(Path.of(home, ".m2/repository"));
        gradle = Path.of(env.getOrDefault("GRADLE_USER_HOME", home + "/.gradle"), "caches/modules-2/files-2.1");
    }

    /** An artifact's file with this ending, or null. Where that version is not here, the newest that is. */
    Path find(String group, String name, String version, String ending) throws IOException {
        List<Path> versions = new ArrayList<>(list(gradle.resolve(group).resolve(name)));
        for (Path repository : maven) {
            versions.addAll(list(repository.resolve(group.replace('.', '/')).resolve(name)));
        }
        versions.sort(Comparator.comparing((Path folder) -> folder.getFileName().toString().equals(version))
                .thenComparing(Repositories::sortable).reversed());
        for (Path folder : versions) {
            // Gradle has one more level, named by a checksum.
            for (Path holder : folder.startsWith(gradle) ? list(folder) : List.of(folder)) {
                Path file = holder.resolve(name + "-" + folder.getFileName() + ending);
                if (Files.exists(file)) {
                    return file;
                }
            }
        }
        return null;
    }

    private static String sortable(Path version) {
        return Pattern.compile("\\d+").matcher(version.getFileName().toString())
                .replaceAll(number -> "0".repeat(Math.max(0, 20 - number.group().length())) + number.group());
    }

    /** Sorted, and empty for what is no folder. */
    static List<Path> list(Path folder) throws IOException {
        if (!Files.isDirectory(folder) || !Files.isReadable(folder)) {
            return List.of();
        }
        try (Stream<Path> entries = Files.list(folder)) {
            return entries.sorted().toList();
        }
    }
}
