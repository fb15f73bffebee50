package unmoved.prepare;

import com.sun.source.tree.ClassTree;
import com.sun.source.tree.ExpressionStatementTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.tree.StatementTree;
import com.sun.source.tree.Tree;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Turns a snippet into the body of a method, on one line so that the lines of the file around it stay. */
final class Snippets {
    private static final String OPENING = "class X { void m() { ";
    /** Text blocks, strings, characters and comments. */
    static final Pattern NOT_CODE = Pattern.compile("\"\"\"(?:[^\"\\\\]++|\\\\.|\"(?!\"\"))*+\"\"\""
            + "|\"(?:[^\"\\\\\n]++|\\\\.)*+\"|'(?:[^'\\\\\n]++|\\\\.)*+'|//[^\n]*+|/\\*.*?\\*/", Pattern.DOTALL);
    private static final Pattern NOT_CODE_OR_BREAK = Pattern.compile(NOT_CODE + "|[\r\n]", Pattern.DOTALL);

    private Snippets() {}

    static String caseBody(String snippet, String label) throws BadInput, IOException {
        String code = oneLine(snippet);
        Parsed parsed = parse(code, label);
        MethodTree method = (MethodTree) ((ClassTree) parsed.tree().getTypeDecls().get(0)).getMembers().get(0);
        List<? extends StatementTree> statements = method.getBody().getStatements();
        if (statements.isEmpty() || !(statements.get(statements.size() - 1) instanceof ExpressionStatementTree last)) {
            throw new BadInput(label + " does not end in a call");
        }
        if (last.getExpression().getKind() == Tree.Kind.METHOD_INVOCATION) {
            return code + ";";
        }
        int split = statements.size() == 1 ? 0 : parsed.end(statements.get(statements.size() - 2)) - OPENING.length();
        return code.substring(0, split) + " unmoved.probe.Snippet.begin(); unmoved.probe.Snippet.value("
                + code.substring(split) + ");";
    }

    static String stubBody(String expression, String label) throws BadInput, IOException {
        String code = "return " + oneLine(expression);
        parse(code, label);
        return code + ";";
    }

    private static Parsed parse(String code, String label) throws BadInput, IOException {
        Parsed parsed = Parsed.of(Path.of("X.java"), OPENING + code + "; } }");
        for (var error : parsed.errors()) {
            // The last expression need not be a statement.
            if (!error.getCode().equals("compiler.err.not.stmt")) {
                throw new BadInput(label + " does not parse: " + error.getMessage(Locale.ROOT));
            }
        }
        return parsed;
    }

    private static String oneLine(String code) {
        return NOT_CODE_OR_BREAK.matcher(code).replaceAll(found -> "\"'".indexOf(found.group().charAt(0)) >= 0
                ? Matcher.quoteReplacement(found.group()) : " ").replaceFirst("[;\\s]+$", "");
    }
}
