package unmoved.probe;

import java.util.List;

/** A line of the project's code. In a snippet it has no file. */
record Site(String file, int line) {
    List<Object> json() {
        return file == null || line == 0 ? null : List.of(file, line);
    }

    /** The innermost one that the error came through, or null. */
    static Site of(Throwable error) {
        for (StackTraceElement frame : error.getStackTrace()) {
            if (Sources.fileOf(frame.getClassName()) != null) {
                return new Site(Sources.fileOf(frame.getClassName()), frame.getLineNumber());
            }
        }
        return null;
    }

    /** The innermost one on this thread's stack, or null. */
    static Site current() {
        return StackWalker.getInstance().walk(frames -> frames
                .filter(frame -> frame.getLineNumber() > 0 && Sources.fileOf(frame.getClassName()) != null)
                .findFirst()
                .map(frame -> new Site(Sources.fileOf(frame.getClassName()), frame.getLineNumber()))
                .orElse(null));
    }
}
