from clusterapp import algorithms
from clusterapp.gui.parts.parameter_form import ParameterForm


def refusal(qtbot, algorithm, name, value):
    declared = algorithms.find(algorithm).parameters
    qtbot.addWidget(form := ParameterForm(declared, declared.build))
    form.entries[name].field.edited.emit(value)
    return form.entries[name].error.text()


def test_a_refused_value_is_called_what_the_form_calls_it(application, qtbot):
    assert refusal(qtbot, "threshold", "threshold", -1).startswith("T must be a number")
    assert refusal(qtbot, "kmeans", "seed", "x").startswith("Random seed must be")


def test_a_runs_error_names_other_parameters_as_the_form_does(ten_points):
    ten_points.click(ten_points.bench.algorithm.form.more)
    ten_points.set("max_clusters", "2")
    text = ten_points.entry("threshold").error.text()
    label = ten_points.entry("max_clusters").spec.label
    assert text.endswith(f"or raise {label}.")
