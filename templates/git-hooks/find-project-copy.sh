# A package manager may have put steward into the project. A copy that came with a commit is never run.
[ -x "$steward_bin" ] || for steward_copy in "$(echo node_modules/git-steward/../git-steward-*/bin/steward)" .venv/bin/steward .venv/Scripts/steward venv/bin/steward venv/Scripts/steward; do
  if [ -x "$steward_copy" ] && [ -z "$(git ls-files ":(icase)${steward_copy%%/*}")" ]; then steward_bin=./$steward_copy; break; fi
done
