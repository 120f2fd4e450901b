"""The one table of what authors call the parts of a node, and a node seen through it."""

import re
from collections.abc import Mapping
from enum import Enum, auto
from functools import lru_cache
from numbers import Real
from types import ModuleType
from typing import Any


class Role(Enum):
    FEATURE = auto()
    QUESTION = auto()
    NAME = auto()
    THRESHOLD = auto()
    VALUE = auto()  # a split's threshold, a leaf's label or counts, or the edge into a child
    OPERATOR = auto()
    LEFT = auto()
    RIGHT = auto()
    TRUE = auto()
    FALSE = auto()
    CHILDREN = auto()
    DEFAULT = auto()
    EDGE = auto()
    NEXT = auto()  # in a list of options, the node that one leads to
    LABEL = auto()
    COUNTS = auto()
    SAMPLES = auto()
    IS_LEAF = auto()
    MEASURE = auto()  # a side note that may stand beside the feature of an ID3 node
    UPWARDS = auto()
    TREE = auto()  # the rest belong to what holds a tree
    FEATURE_NAMES = auto()
    CLASS_NAMES = auto()


# In lower case, with nothing between words. Of two that a node has, the earlier one counts.
_SPELLINGS = {
    Role.FEATURE: "feature featurename splitfeature bestfeature attribute splitattribute attr "
    "attributename spind index featureindex featureidx featureid featurei feat featidx featindex "
    "featname fea column col splitcol splitindex spliton splitvar variable var field axis dim "
    "特征 属性",
    Role.QUESTION: "question test condition rule prompt text 问题",
    Role.NAME: "name title",
    Role.THRESHOLD: "threshold thresh thr spval splitvalue splitval splitpoint splitthreshold "
    "bestthreshold cutoff cutpoint cut split featurevalue pivot 阈值",
    Role.VALUE: "value val",
    Role.OPERATOR: "operator op comparison",
    Role.LEFT: "left leftchild leftnode leftbranch lefttree leftsubtree lchild childleft dataleft",
    Role.RIGHT: "right rightchild rightnode rightbranch righttree rightsubtree rchild childright "
    "dataright",
    Role.TRUE: "truebranch true truechild truenode iftrue tb yes yesbranch yeschild yesnode ifyes",
    Role.FALSE: "falsebranch false falsechild falsenode iffalse fb no nobranch nochild nonode ifno",
    Role.CHILDREN: "children branches childs childnodes child subtrees options answers choices "
    "nodes tree",
    Role.DEFAULT: "default",
    Role.EDGE: "edge edgelabel branchvalue attributevalue attrvalue branch option answer",
    Role.NEXT: "next nextnode node child subtree",
    Role.LABEL: "label classlabel classname class prediction predictedclass predictedvalue predict "
    "leaflabel leafclass leafvalue result answer outcome decision output category leaf 类别 标签",
    Role.COUNTS: "classcounts counts distribution classdistribution numsamplesperclass labelcounts "
    "predictions results probabilities probability proba probs",
    Role.SAMPLES: "samples nsamples numsamples samplecount nnodesamples count n",
    Role.IS_LEAF: "isleaf leaf terminal isterminal",
    Role.MEASURE: "entropy gini gain infogain informationgain gainratio impurity samples nsamples "
    "depth 熵 信息熵 信息增益 基尼指数",
    Role.UPWARDS: "parent father prev previous root owner",
    Role.TREE: "root rootnode tree decisiontree model classifier clf",
    Role.FEATURE_NAMES: "featurenames featurenamesin features columns featurecolumns",
    Role.CLASS_NAMES: "classnames targetnames classes",
}
_WORDS = {role: words.split() for role, words in _SPELLINGS.items()}


@lru_cache(maxsize=4096)
def plain_name(key: str) -> str:
    """`_Node__left_child`, `leftChild` and `Left child:` are one name."""
    return re.sub(r"[\W_]+", "", key.rstrip("_").rpartition("__")[2]).lower()


@lru_cache(maxsize=256)
def _keys_by_role(keys: tuple[Any, ...]) -> dict[Role, list[Any]]:
    own = {plain_name(str(key)): key for key in keys if isinstance(key, str | bool)}
    found = {role: [own[word] for word in words if word in own] for role, words in _WORDS.items()}
    return {role: keys for role, keys in found.items() if keys}


def fields_of(node: Any) -> Mapping[Any, Any] | None:
    """A dict's items or an object's stored attributes; None for a plain value. No property runs."""
    if isinstance(node, Mapping):
        return node
    if isinstance(node, tuple) and hasattr(node, "_fields"):
        return dict(zip(node._fields, node))
    if isinstance(node, str | Real | list | tuple | Enum | type | ModuleType) or node is None:
        return None
    slots = (name for kind in type(node).__mro__ for name in vars(kind).get("__slots__", ()))
    stored = {name: getattr(node, name, None) for name in slots if not name.startswith("__")}
    return {**stored, **getattr(node, "__dict__", {})} or None


class Record:
    """A node's fields by their roles. It remembers which have been read."""

    def __init__(self, fields: Mapping[Any, Any]) -> None:
        self.fields, self._keys = fields, _keys_by_role(tuple(fields))
        self.read: set[Any] = set()

    def keys(self, role: Role) -> list[Any]:
        """Even those that hold nothing."""
        return self._keys.get(role, [])

    def key(self, *roles: Role) -> Any:
        """The first that holds something and has not been read, or None."""
        for role in roles:
            for key in self._keys.get(role, ()):
                value = self.fields[key]
                is_empty = value is None or (
                    isinstance(value, Mapping | list | tuple) and not value
                )
                if not is_empty and key not in self.read:
                    return key
        return None

    def has(self, *roles: Role) -> bool:
        return self.key(*roles) is not None

    def peek(self, *roles: Role) -> Any:
        key = self.key(*roles)
        return None if key is None else self.fields[key]

    def take(self, *roles: Role) -> Any:
        value = self.peek(*roles)
        self.read.add(self.key(*roles))
        return value

    @property
    def is_split(self) -> bool:
        """Whether it has children, and something to choose among them by."""
        subjects = Role.FEATURE, Role.QUESTION, Role.NAME, Role.LABEL, Role.VALUE, Role.THRESHOLD
        if not self.has(*subjects):
            return False
        has_many = isinstance(self.peek(Role.CHILDREN), Mapping | list | tuple)
        return has_many or self.has(Role.LEFT, Role.RIGHT, Role.TRUE, Role.FALSE)

    def unread(self) -> dict[Any, Any]:
        skipped = self.read.union(self.keys(Role.UPWARDS))
        return {key: value for key, value in self.fields.items() if key not in skipped}
