// Weka's JRip as a contender of peers.py. The time is that of the fitting thread alone.
import java.io.FileReader;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import weka.classifiers.Classifier;
import weka.core.Instances;

public class JRipPeer {
    public static void main(String[] arguments) throws Exception {
        // A few folds let the virtual machine compile the hot code before the clock runs.
        for (int i = 1; i < Math.min(5, arguments.length); i++) run(arguments[0], arguments[i], 1);
        for (int i = 1; i < arguments.length; i++) System.out.println(run(arguments[0], arguments[i], 10));
    }

    static Classifier make(String mode) throws Exception {
        String jrip = "weka.classifiers.rules.JRip";
        if (mode.equals("ordered")) return Classifier.forName(jrip, null);
        String[] options = {"-M", mode.equals("one_vs_all") ? "0" : "3", "-W", jrip};
        return Classifier.forName("weka.classifiers.meta.MultiClassClassifier", options);
    }

    static String run(String mode, String stem, int folds) throws Exception {
        Instances all = new Instances(new FileReader(stem + ".arff"));
        all.setClassIndex(all.numAttributes() - 1);
        List<String> foldOf = Files.readAllLines(Path.of(stem + ".folds"));
        long nanoseconds = 0, errors = 0;
        for (int fold = 0; fold < folds; fold++) {
            Instances train = new Instances(all, 0), test = new Instances(all, 0);
            for (int row = 0; row < all.numInstances(); row++)
                (Integer.parseInt(foldOf.get(row)) == fold ? test : train).add(all.instance(row));
            Classifier classifier = make(mode);
            nanoseconds -= ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
            classifier.buildClassifier(train);
            nanoseconds += ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
            for (int row = 0; row < test.numInstances(); row++)
                if (classifier.classifyInstance(test.instance(row)) != test.instance(row).classValue()) errors++;
        }
        return nanoseconds / 1e9 + " " + errors;
    }
}
