package unmoved.probe;

import java.io.File;
import java.io.IOException;
import java.lang.instrument.Instrumentation;

/** Starts the probe. What every JVM runs avoids lambdas and regular expressions, which are slow to start. */
final class Agent {
    static Instrumentation instrumentation;

    private Agent() {}

    static void start(Instrumentation given) throws IOException {
        // A program may pass its environment on to a JVM that cannot see the channel.
        if (!new File(Channel.PATH).canWrite()) {
            return;
        }
        instrumentation = given;
        Channel.send("hello", "java");
        String command = System.getProperty("sun.java.command", "");
        boolean isJdkTool = command.startsWith("jdk.") && !command.contains(".javac.launcher.");
        if (isJdkTool || command.startsWith("unmoved.prepare.")
                || command.startsWith("org.gradle.launcher.") || command.startsWith("org.gradle.wrapper.")) {
            return;
        }
        if (command.startsWith("org.codehaus.plexus.classworlds.")) {
            prepareMaven(command);
        }
        Randomness.rekey();
        if (Request.namesCollaborators()) {
            Collaborators.announce();
        }
        given.addTransformer(new Transformer(command.startsWith("unmoved.probe.Driver")));
    }

    private static void prepareMaven(String command) {
        // Maven tells what is out of date by the times of files, and in a run they are all the same.
        System.setProperty("lastModGranularityMs", String.valueOf(Integer.MIN_VALUE));
        System.setProperty("maven.resources.overwrite", "true");
        // The program gets a thread of its own, so what the first one does is Maven's business.
        if (command.contains(" exec:java")) {
            Channel.send("explains", true);
        }
    }
}
