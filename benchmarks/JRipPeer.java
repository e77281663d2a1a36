// Weka's JRip as a contender of peers.py. The time is that of the fitting thread alone.
import java.io.FileReader;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import weka.classifiers.Classifier;
import weka.classifiers.meta.MultiClassClassifier;
import weka.classifiers.rules.JRip;
import weka.core.Instances;

public class JRipPeer {
    public static void main(String[] arguments) throws Exception {
        // A few folds let the virtual machine compile the hot code before the clock runs.
        for (int i = 1; i < Math.min(5, arguments.length); i++) run(arguments[0], arguments[i], 1);
        for (int i = 1; i < arguments.length; i++) System.out.println(run(arguments[0], arguments[i], 10));
    }

    // JRip refuses fewer than three rows, which a pair of rare classes may have.
    public static class Lenient extends JRip {
        @Override
        public void buildClassifier(Instances rows) throws Exception {
            Instances enough = new Instances(rows);
            enough.deleteWithMissingClass();
            while (enough.numInstances() < 3) enough.add(enough.instance(0));
            super.buildClassifier(enough);
        }
    }

    static Classifier make(String mode) throws Exception {
        if (mode.equals("ordered")) return new JRip();
        MultiClassClassifier wrapper = new MultiClassClassifier();
        wrapper.setOptions(new String[] {"-M", mode.equals("one_vs_all") ? "0" : "3"});
        wrapper.setClassifier(mode.equals("one_vs_all") ? new JRip() : new Lenient());
        return wrapper;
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
