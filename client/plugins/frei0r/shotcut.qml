// Shotcut's panel for any of the filters: a row for each control that controls.js lists. A filter's
// values go from 0 to 1, and a row shows them in its unit.
import QtQuick 2.12
import QtQuick.Controls 2.12
import QtQuick.Layouts 1.12
import Shotcut.Controls 1.0 as Shotcut
import "controls.js" as Controls

Item {
    width: 350
    height: rows.implicitHeight + 16

    ColumnLayout {
        id: rows

        anchors { left: parent.left; right: parent.right; top: parent.top; margins: 8 }

        Repeater {
            model: Controls.all.length

            RowLayout {
                id: row

                readonly property var control: Controls.all[index]
                readonly property string key: String(index)
                property bool isShowing: true // the slider is being set, and not moved

                function playhead() {
                    return Math.max(producer.position + producer.in - filter.in, 0);
                }

                function show() {
                    isShowing = true;
                    slider.value = control.low + filter.getDouble(key, playhead()) * (control.high - control.low);
                    keyed.checked = filter.keyframeCount(key) > 0;
                    isShowing = false;
                }

                function store(value, asKeyframe) {
                    const share = (value - control.low) / (control.high - control.low);
                    if (asKeyframe) {
                        filter.set(key, share, playhead());
                    } else {
                        filter.resetProperty(key);
                        filter.set(key, share);
                    }
                }

                Component.onCompleted: {
                    if (filter.isNew)
                        store(control.usual, false);
                    show();
                }

                Label {
                    text: row.control.label
                    horizontalAlignment: Text.AlignRight
                    Layout.preferredWidth: 110
                }

                Shotcut.SliderSpinner {
                    id: slider

                    minimumValue: row.control.low
                    maximumValue: row.control.high
                    decimals: row.control.decimals
                    suffix: " " + row.control.unit
                    onValueChanged: if (!row.isShowing) row.store(value, keyed.checked)
                }

                Shotcut.UndoButton {
                    onClicked: slider.value = row.control.usual
                }

                Shotcut.KeyframesButton {
                    id: keyed

                    onToggled: {
                        const value = slider.value, wanted = checked;
                        if (wanted)
                            filter.clearSimpleAnimation(row.key);
                        row.store(value, wanted);
                        row.show();
                    }
                }

                Connections {
                    function onPositionChanged() { row.show(); }
                    target: producer
                }

                Connections {
                    function onPropertyChanged() { if (!slider.activeFocus) row.show(); }
                    target: filter
                }
            }
        }
    }
}
