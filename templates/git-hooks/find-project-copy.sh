# A package manager may have put steward into the project. A copy that came with a commit is never run.
# shellcheck disable=SC2116 # In zsh, a pattern that matches nothing would end the whole hook.
[ -x "$steward_bin" ] || for steward_copy in $(echo node_modules/git-steward/../git-steward-*/bin/steward) .venv/bin/steward .venv/Scripts/steward venv/bin/steward venv/Scripts/steward; do
  if [ -x "$steward_copy" ] && [ -z "$(git ls-files ":(icase)${steward_copy%%/*}")" ] && "$steward_copy" -V >/dev/null 2>&1; then steward_bin=./$steward_copy; break; fi
done
[ -x "$steward_bin" ] || if steward_copy=$(git rev-parse --git-common-dir)/steward/bin/steward && [ -x "$steward_copy" ]; then steward_bin=$steward_copy; fi
