package unmoved.prepare;

import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.xml.parsers.DocumentBuilder;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.parsers.ParserConfigurationException;
import org.w3c.dom.Element;
import org.w3c.dom.Node;
import org.xml.sax.InputSource;
import org.xml.sax.SAXException;

/** What a Maven project file says of dependencies, with its parents and the lists that it imports. */
final class Pom {
    private static final Pattern PROPERTY = Pattern.compile("\\$\\{([^}]+)}");
    private static final int MOST_NESTED = 20;

    private final Repositories repositories;
    private final Map<String, String> properties = new HashMap<>();
    private final List<Element> declared = new ArrayList<>();
    private final List<Element> managing = new ArrayList<>();
    /** By {@code group:name}. */
    final Map<String, String> managedVersions = new HashMap<>();

    Pom(Path file, Repositories repositories) throws IOException, BadInput {
        this(file, repositories, 0);
    }

    private Pom(Path file, Repositories repositories, int depth) throws IOException, BadInput {
        this.repositories = repositories;
        Path next = file;
        for (int i = 0; next != null && i < MOST_NESTED; i++) {
            next = inherit(next);
        }
        List<Path> imported = new ArrayList<>();
        for (Element entry : managing) {
            if (text(entry, "scope").equals("import")) {
                imported.add(pomOf(entry));
            } else {
                managedVersions.putIfAbsent(text(entry, "groupId") + ":" + text(entry, "artifactId"),
                        text(entry, "version"));
            }
        }
        for (Path list : imported) {
            if (list != null && depth < MOST_NESTED) {
                new Pom(list, repositories, depth + 1).managedVersions.forEach(managedVersions::putIfAbsent);
            }
        }
    }

    /** Takes what the file adds to its children's, and returns its parent or null. */
    private Path inherit(Path file) throws IOException, BadInput {
        Element project = parse(file);
        Element parent = children(project, "parent").stream().findFirst().orElse(null);
        for (String name : List.of("groupId", "artifactId", "version")) {
            String inherited = parent == null ? "" : raw(parent, name);
            properties.putIfAbsent("project." + name, raw(project, name).isEmpty() ? inherited : raw(project, name));
            properties.putIfAbsent("project.parent." + name, inherited);
        }
        properties.putIfAbsent("basedir", file.getParent().toString());
        properties.putIfAbsent("project.basedir", file.getParent().toString());
        children(project, "properties", "*")
                .forEach(each -> properties.putIfAbsent(each.getTagName(), each.getTextContent().trim()));
        declared.addAll(children(project, "dependencies", "dependency"));
        managing.addAll(children(project, "dependencyManagement", "dependencies", "dependency"));
        if (parent == null) {
            return null;
        }
        Path beside = file.resolveSibling(raw(parent, "relativePath").isEmpty() ? ".." : raw(parent, "relativePath"))
                .normalize();
        beside = Files.isDirectory(beside) ? beside.resolve("pom.xml") : beside;
        return Files.exists(beside) && raw(parse(beside), "artifactId").equals(raw(parent, "artifactId"))
                ? beside : pomOf(parent);
    }

    private Path pomOf(Element named) throws IOException {
        return repositories.find(text(named, "groupId"), text(named, "artifactId"), text(named, "version"), ".pom");
    }

    String id() {
        return expand("${project.groupId}:${project.artifactId}");
    }

    /** For another project's file, only those that it passes on. */
    List<Dependencies.Wanted> dependencies(boolean all) {
        List<Dependencies.Wanted> wanted = new ArrayList<>();
        for (Element entry : declared) {
            String id = text(entry, "groupId") + ":" + text(entry, "artifactId");
            if (all || !text(entry, "scope").matches("test|provided") && !text(entry, "optional").equals("true")) {
                String version = text(entry, "version").isEmpty()
                        ? managedVersions.getOrDefault(id, "") : text(entry, "version");
                List<String> excluded = children(entry, "exclusions", "exclusion").stream()
                        .map(each -> text(each, "groupId") + ":" + text(each, "artifactId")).toList();
                wanted.add(new Dependencies.Wanted(id, version, text(entry, "classifier"), text(entry, "systemPath"),
                        excluded));
            }
        }
        return wanted;
    }

    private String text(Element parent, String name) {
        return expand(raw(parent, name));
    }

    private String expand(String text) {
        String expanded = text;
        for (int i = 0; i < MOST_NESTED && expanded.contains("${"); i++) {
            expanded = PROPERTY.matcher(expanded)
                    .replaceAll(name -> Matcher.quoteReplacement(properties.getOrDefault(name.group(1), "")));
        }
        return expanded;
    }

    private static String raw(Element parent, String name) {
        return children(parent, name).stream().map(child -> child.getTextContent().trim()).findFirst().orElse("");
    }

    private static List<Element> children(Element parent, String... path) {
        List<Element> level = List.of(parent);
        for (String name : path) {
            List<Element> below = new ArrayList<>();
            for (Element each : level) {
                for (Node node = each.getFirstChild(); node != null; node = node.getNextSibling()) {
                    if (node instanceof Element child && (name.equals("*") || child.getTagName().equals(name))) {
                        below.add(child);
                    }
                }
            }
            level = below;
        }
        return level;
    }

    private static Element parse(Path file) throws IOException, BadInput {
        try {
            DocumentBuilder builder = DocumentBuilderFactory.newDefaultInstance().newDocumentBuilder();
            builder.setErrorHandler(null);
            // Maven knows HTML's entities and no DTD, and neither matters here.
            String xml = Unit.read(file).replaceAll("\uFEFF|<!DOCTYPE[^>]*>|&\\w+;", "");
            return builder.parse(new InputSource(new StringReader(xml))).getDocumentElement();
        } catch (SAXException | ParserConfigurationException error) {
            throw new BadInput(file + " cannot be read: " + error.getMessage());
        }
    }
}
