import Cairn.Fold
import Cairn.Members
