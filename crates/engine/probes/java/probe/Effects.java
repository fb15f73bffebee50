package unmoved.probe;

import java.io.File;
import java.nio.file.Path;
import unmoved.probe.ClassFile.Reference;

/** Tells the tracer which line is about to print, change a file or start a program. */
final class Effects extends Hook {
    /** A site used more often than this is left standing after its call, which halves the messages of a loop. */
    private static final int MOST_WITHDRAWN = 100;
    private static Site standing;

    private enum Kind { PRINT, OPEN, OTHER }

    private final Kind kind;
    private final Site site;
    private int uses;

    private Effects(Kind kind, Site site) {
        this.kind = kind;
        this.site = site;
    }

    static Hook atCall(String name, Reference called, Site site) {
        String descriptor = called.descriptor();
        Kind kind = switch (name) {
            case "PrintStream.print", "PrintStream.println", "PrintStream.printf", "PrintStream.format",
                    "PrintStream.write" -> Kind.PRINT;
            case "FileWriter.<init>", "FileOutputStream.<init>", "PrintWriter.<init>", "PrintStream.<init>",
                    "RandomAccessFile.<init>" ->
                    descriptor.startsWith("(Ljava/lang/String;") || descriptor.startsWith("(Ljava/io/File;")
                            ? Kind.OPEN : null;
            case "Files.newBufferedWriter", "Files.newOutputStream", "Files.newByteChannel", "FileChannel.open",
                    "Files.write", "Files.writeString" -> Kind.OPEN;
            case "Files.copy", "Files.move", "Files.delete", "Files.deleteIfExists", "Files.createFile",
                    "Files.createDirectory", "Files.createDirectories", "Files.createTempFile",
                    "Files.createTempDirectory", "Files.createLink", "Files.createSymbolicLink",
                    "Files.setPosixFilePermissions", "Files.setLastModifiedTime", "File.delete", "File.mkdir",
                    "File.mkdirs", "File.renameTo", "File.createNewFile", "File.createTempFile", "File.setExecutable",
                    "File.setReadable", "File.setWritable", "File.setLastModified", "FileChannel.force",
                    "FileDescriptor.sync", "ProcessBuilder.start", "Runtime.exec" -> Kind.OTHER;
            default -> (called.name() + descriptor).equals("printStackTrace()V") ? Kind.OTHER : null;
        };
        return kind == null || site.file() == null || site.line() == 0 ? null : new Effects(kind, site);
    }

    static synchronized void announce(Site site) {
        if (site != standing) {
            Channel.send("site", site == null ? null : site.json());
            standing = site;
        }
    }

    @Override
    void before(Object[] arguments) {
        Object first = arguments.length > 0 ? arguments[0] : null;
        if (kind == Kind.OPEN && (first instanceof String || first instanceof File || first instanceof Path)) {
            synchronized (Effects.class) {
                String path = new File(first.toString()).getAbsolutePath().replace("/./", "/");
                Channel.send("site", site.json(), "path", path);
                standing = site;
            }
        } else if (kind != Kind.PRINT || first == System.out || first == System.err) {
            announce(site);
        }
    }

    @Override
    void ended() {
        if (uses < MOST_WITHDRAWN) {
            uses++;
            announce(null);
        }
    }
}
