from clusterapp import algorithms
from clusterapp.errors import ParameterError
from clusterapp.gui.parts.parameter_form import ParameterForm


def refusal(qtbot, algorithm, name, value):
    declared = algorithms.find(algorithm).parameters
    qtbot.addWidget(form := ParameterForm(declared, declared.build))
    form.entries[name].field.edited.emit(value)
    return form.entries[name].error.text()


def test_a_refused_value_is_called_what_the_form_calls_it(application, qtbot):
    assert refusal(qtbot, "threshold", "threshold", -1).startswith("T must be a number")
    assert refusal(qtbot, "kmeans", "seed", "x").startswith("Random seed must be")


def test_a_runs_error_has_its_codes_replaced_in_any_language(application, qtbot):
    declared = algorithms.find("threshold").parameters
    qtbot.addWidget(form := ParameterForm(declared, declared.build))
    form.show_values(declared(), "", ParameterError("threshold", "Увеличьте max_clusters."))
    assert form.entries["threshold"].error.text() == "Увеличьте Cluster limit."
