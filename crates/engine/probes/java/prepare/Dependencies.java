package unmoved.prepare;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import unmoved.probe.Request;

/** The jars of a Maven or Gradle module, found without running either. The nearest declaration of each wins. */
final class Dependencies {
    /** {@code id} is {@code group:name}. */
    record Wanted(String id, String version, String classifier, String file, List<String> excluded) {}

    /** As a string, as named arguments, and as a version catalog has them. */
    private static final Pattern GRADLE =
            Pattern.compile("[\"']([\\w.-]+)(?::|[\"']\\s*,\\s*name\\s*[:=]\\s*[\"'])([\\w.-]+)"
            + "(?::|[\"']\\s*,\\s*version(?:\\.ref)?\\s*[:=]\\s*[\"'])?([^\"'\\s]*)[\"']");

    private final Repositories repositories = new Repositories();
    private final List<Path> modules;

    Dependencies(List<Path> modules) throws IOException {
        this.modules = modules;
    }

    List<Path> of(Path module) throws IOException, BadInput {
        Map<String, Pom> siblings = new HashMap<>();
        Map<String, String> managed = Map.of();
        Deque<Wanted> queue = new ArrayDeque<>();
        if (Files.exists(module.resolve("pom.xml"))) {
            for (Path each : modules.stream().map(folder -> folder.resolve("pom.xml")).filter(Files::exists).toList()) {
                Pom pom = new Pom(each, repositories);
                siblings.put(pom.id(), pom);
                if (each.getParent().equals(module)) {
                    managed = pom.managedVersions;
                    queue.addAll(pom.dependencies(true));
                }
            }
        } else {
            queue.addAll(namedByGradle());
        }
        List<Path> jars = new ArrayList<>();
        Set<String> seen = new HashSet<>();
        for (Wanted next = queue.poll(); next != null; next = queue.poll()) {
            if (!seen.add(next.id() + next.classifier())) {
                continue;
            }
            Pom pom = siblings.containsKey(next.id()) ? siblings.get(next.id()) : fetched(next, jars);
            for (Wanted each : pom == null ? List.<Wanted>of() : pom.dependencies(false)) {
                List<String> excluded = new ArrayList<>(next.excluded());
                if (excluded.stream().noneMatch(id -> each.id().matches(id.replace("*", ".*")))) {
                    excluded.addAll(each.excluded());
                    queue.add(new Wanted(each.id(), managed.getOrDefault(each.id(), each.version()), each.classifier(),
                            "", excluded));
                }
            }
        }
        return jars;
    }

    /** Adds the artifact's jar, and returns its project file or null. */
    private Pom fetched(Wanted wanted, List<Path> jars) throws IOException, BadInput {
        String[] id = wanted.id().split(":", 2);
        String ending = (wanted.classifier().isEmpty() ? "" : "-" + wanted.classifier()) + ".jar";
        Path jar = wanted.file().isEmpty()
                ? repositories.find(id[0], id[1], wanted.version(), ending) : Path.of(wanted.file());
        if (jar != null) {
            jars.add(jar);
        }
        Path pom = repositories.find(id[0], id[1], wanted.version(), ".pom");
        return pom == null ? null : new Pom(pom, repositories);
    }

    /** A build script is a program, so this takes every artifact that the scripts and the catalog spell out. */
    private List<Wanted> namedByGradle() throws IOException {
        StringBuilder text = new StringBuilder();
        List<Path> folders = new ArrayList<>(modules);
        folders.add(Path.of(Request.PROJECT));
        for (Path folder : folders) {
            for (String name : List.of("build.gradle", "build.gradle.kts", "gradle.properties",
                    "gradle/libs.versions.toml")) {
                text.append(Files.exists(folder.resolve(name)) ? Unit.read(folder.resolve(name)) : "").append('\n');
            }
        }
        List<Wanted> wanted = new ArrayList<>();
        for (Matcher found = GRADLE.matcher(text); found.find();) {
            String variable = Pattern.quote(found.group(3).replaceAll("[${}]", ""));
            Matcher set = Pattern.compile("(?<![\\w-])" + variable + "\\s*=\\s*[\"']?(\\d[\\w.-]*)").matcher(text);
            String version = !found.group(3).isEmpty() && set.find() ? set.group(1) : found.group(3);
            wanted.add(new Wanted(found.group(1) + ":" + found.group(2), version, "", "", List.of()));
        }
        return wanted;
    }
}
